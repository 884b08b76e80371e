"""Small tools that several test files share."""

import json
import os
import re
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

ROOT = Path(__file__).parents[1]


def skip_outside_ci(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def unpacked(name, folder, archive="outputs"):
    """The files that an earlier release wrote; see the README beside them."""
    with tarfile.open(ROOT / "tests/data" / name / f"{archive}.tar.xz") as files:
        files.extractall(folder, filter="data")
    return folder


def released_examples(commit, language, *pages):
    """The code blocks of an earlier release's manual."""
    shown = [f"{commit}:docs/{page}.md" for page in pages]
    done = subprocess.run(["git", "show", *shown], cwd=ROOT, capture_output=True)
    if done.returncode:
        pytest.skip("needs the repository's history")
    return "\n".join(re.findall(f"(?ms)^```{language}\n(.*?)^```", done.stdout.decode()))


def smooth_fields(count, height=24, width=32, seed=0):
    noise = np.random.default_rng(seed).normal(size=(count, height, width))
    return gaussian_filter(noise, (0, 2, 2)).astype(np.float32)


def merge_tree_persistence(field):
    """The rising persistence of all minima but the lowest, by GUDHI on TTK's triangulation."""
    import gudhi

    moves = [(0, 0, 1), (0, 1, 0), (0, 1, -1), (1, 0, 0), (1, 0, -1), (1, 1, 0), (1, 1, -1)]
    tree, values = gudhi.SimplexTree(), field.reshape(-1, *field.shape[-2:])
    numbers = np.arange(field.size).reshape(values.shape)
    for at in np.ndindex(values.shape):
        tree.insert([numbers[at]], values[at])
    for at in np.ndindex(values.shape):
        for other in map(tuple, np.add(at, moves)):
            if min(other) >= 0 and np.less(other, values.shape).all():
                tree.insert([numbers[at], numbers[other]], max(values[at], values[other]))
    tree.compute_persistence()
    return np.sort(np.diff(tree.persistence_intervals_in_dimension(0))[:, 0])[:-1]


def dice(a, b):
    return 2 * np.count_nonzero(a & b) / max(np.count_nonzero(a) + np.count_nonzero(b), 1)


def grid(values, name="f", **more):
    """A vtkImageData of (y, x) or (z, y, x) values."""
    from morse_atlas.filters.convert import to_array, to_image

    image = to_image(name, values if values.ndim > 2 else values[np.newaxis])
    for other, array in more.items():
        image.GetPointData().AddArray(to_array(other, array.ravel()))
    return image


def blocks(*parts):
    from vtkmodules.vtkCommonDataModel import vtkMultiBlockDataSet

    whole = vtkMultiBlockDataSet()
    for number, part in enumerate(parts):
        whole.SetBlock(number, part)
    return whole


def write_vtk(path, data):
    from vtkmodules import vtkIOLegacy, vtkIOXML

    writers = {".vtk": vtkIOLegacy.vtkDataSetWriter, ".vtm": vtkIOXML.vtkXMLMultiBlockDataWriter}
    writer = writers.get(path.suffix, vtkIOXML.vtkXMLDataSetWriter)()
    writer.SetFileName(str(path))
    writer.SetInputData(data)
    assert writer.Write()
    return path


def source_of(pv, data):
    """A ParaView source that puts out this data."""
    source = pv.TrivialProducer()
    source.GetClientSideObject().SetOutput(data)
    return source


def output(proxy, port=0):
    """What a proxy holds after an Apply."""
    proxy.UpdatePipeline()
    return proxy.GetClientSideObject().GetOutputDataObject(port)


def table(proxy, port=0):
    from morse_atlas.readers.vtk_data import rows_of

    return rows_of(output(proxy, port))


def stack(proxy):
    from morse_atlas.readers.arc_stacks import arc_stack_of

    return arc_stack_of(output(proxy))


def steps(proxy):
    record = output(proxy).GetFieldData().GetAbstractArray("MorseAtlasRecord")
    return json.loads(record.GetValue(0))["steps"]


def connected(algorithm, upstream=None, port=0, **properties):
    """A filter as a plain VTK algorithm, on another one or on data."""
    if upstream is not None and upstream.IsA("vtkAlgorithm"):
        algorithm.SetInputConnection(upstream.GetOutputPort(port))
    elif upstream is not None:
        algorithm.SetInputDataObject(upstream)
    for name, value in properties.items():
        getattr(algorithm, f"Set{name}")(value)
    return algorithm


def result(algorithm, port=0):
    algorithm.Update()
    return algorithm.GetOutputDataObject(port)
