"""TTK's 1-Separatrices output, and the domain that it lacks, as arc images."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkDataSet
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithmOutput

from morse_atlas.core.arcs.separatrices import Domain, draw_separatrices
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import progress
from morse_atlas.core.tables import Columns, join_rows, numbered
from morse_atlas.filters.upstream import connections_upstream, fetcher, time_steps
from morse_atlas.readers.vtk_data import (
    block_columns,
    columns_of,
    dimensions_of,
    leaves,
    points_of,
)

_TYPES = {"descending": [0], "ascending": [1], "both": [0, 1]}


def are_separatrices(connection: vtkAlgorithmOutput) -> bool:
    blocks = [block for _, block in leaves(fetcher(connection, None)(), keep_empty=True)]
    return bool(blocks) and all(map(_holds_lines, blocks))


def _holds_lines(block: vtkDataObject) -> bool:
    """A field with no saddle has no separatrices, which is a blank image and no error."""
    is_unstructured = block.IsA("vtkPolyData") or block.IsA("vtkUnstructuredGrid")
    return is_unstructured and (
        block.GetCellData().HasArray("SeparatrixType") or not block.GetNumberOfPoints()
    )


def domain_upstream(connection: vtkAlgorithmOutput) -> vtkAlgorithmOutput:
    for link in connections_upstream(connection):
        if link.GetProducer().IsA("ttkMorseSmaleComplex"):
            return link.GetProducer().GetInputConnection(0, 0)
    raise AtlasError(
        "Separatrices do not say where their domain ends, and no TTK Morse-Smale Complex is"
        " upstream. Connect the data that they were computed from to the Domain input."
    )


def draw_all(
    lines: vtkAlgorithmOutput, domains: vtkAlgorithmOutput, settings: ArcSettings
) -> tuple[np.ndarray, Columns]:
    images, rows = [], []
    for block, domain, row in _members(lines, domains):
        images.append(_draw(block, domain, settings))
        rows.append({name: np.array([value]) for name, value in row.items()})
    return np.stack(images), numbered(join_rows(rows, [1] * len(rows)), len(rows))


def _members(
    lines: vtkAlgorithmOutput, domains: vtkAlgorithmOutput
) -> Iterator[tuple[vtkDataSet, vtkDataSet, dict[str, Any]]]:
    times = time_steps(lines)
    domain_moves = len(time_steps(domains)) > 1
    for done, time in enumerate(times):
        progress("Drawing separatrices", done, len(times))
        blocks = list(leaves(fetcher(lines, time)(), keep_empty=True))
        grounds = list(leaves(fetcher(domains, time if domain_moves else None)(), keep_empty=True))
        if len(grounds) not in (1, len(blocks)):
            raise AtlasError(
                f"There are {len(blocks)} blocks of separatrices but {len(grounds)} domains."
                " Give one domain for all, or one for each."
            )
        for number, (name, block) in enumerate(blocks):
            ground_name, ground = grounds[number % len(grounds)]
            described = ground if len(grounds) == len(blocks) else block
            row = block_columns(name or ground_name, number, described, alone=len(blocks) == 1)
            if ground.GetNumberOfPoints() or block.GetNumberOfPoints() or len(blocks) == 1:
                yield block, ground, ({} if time is None else {"Time": time}) | row


def _draw(lines: vtkDataSet, ground: vtkDataSet, settings: ArcSettings) -> np.ndarray:
    low, high = np.reshape(ground.GetBounds(), (3, 2)).T
    plane = np.flatnonzero(high - low > 1e-6 * np.max(high - low))
    if len(plane) != 2:
        raise AtlasError("The domain must be flat, in the XY, XZ or YZ plane. Flatten it first.")
    samples = tuple(dimensions_of(ground)[plane]) if ground.IsA("vtkImageData") else None
    segments = np.empty((0, 2, 2))
    if lines.GetNumberOfCells():
        cells = lines.GetLines() if lines.IsA("vtkPolyData") else lines.GetCells()
        ends = vtk_to_numpy(cells.GetConnectivityArray())
        if len(ends) != 2 * lines.GetNumberOfCells():
            raise AtlasError("Separatrices must be two-point lines. Connect TTK's output as it is.")
        wanted = np.isin(columns_of(lines.GetCellData())["SeparatrixType"], _TYPES[settings.arcs])
        segments = points_of(lines)[:, plane][ends.reshape(-1, 2)[wanted]]
    domain = Domain(tuple(low[plane]), tuple(high[plane]), samples)
    return draw_separatrices(segments, domain, settings.image_shape)
