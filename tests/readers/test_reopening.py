"""A saved map finds its fields again, though files are now ordered, named or refused otherwise."""

import tarfile
from pathlib import Path

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.core.fields.checksums import checksums_of
from morse_atlas.readers.fields import reopened
from tests.readers.support import save

pytest.importorskip("netCDF4", reason="needs the extra: pip install netCDF4")
pytest.importorskip("vtkmodules", reason="needs ParaView, or the extra vtk")

IN_BOTH = ["runs", "crops", "dotted", "members", "cinema", "months", "restart"]
MAPS = [f"9c9db2d/{name}" for name in IN_BOTH]
MAPS += [f"13422c2/{name}" for name in (*IN_BOTH, "steps", "curved", "unplaced", "nodes", "mesh")]


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    """See data/README.md."""
    folder = tmp_path_factory.mktemp("earlier")
    with tarfile.open(Path(__file__).parent / "data/earlier_maps.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    for record in folder.rglob("settings.json"):
        record.write_text(record.read_text().replace("HERE", str(folder)))
    return folder


@pytest.mark.parametrize("name", MAPS)
def test_an_earlier_map_opens_with_the_fields_that_it_was_drawn_from(earlier, name):
    arcs = ma.load(earlier / name).map.arcs
    assert np.array_equal(ma.arc_images(arcs.fields, threshold=0, resolution=16), arcs.images)
    if arcs.checksums is not None:
        now = [checksums_of(arcs.fields.field(row)[np.newaxis])[0] for row in range(len(arcs))]
        assert now == arcs.checksums.tolist()


def test_todays_reading_is_found_again_after_a_restart_and_with_crops():
    save(*(f"{run}/f_{k}" for run in "ab" for k in range(4)), shape=(6, 6))
    for run in "ab":
        sets = "".join(f'<DataSet timestep="{t}" file="f_{k}.npy"/>' for k, t in enumerate("0112"))
        Path(run, "a.pvd").write_text(f"<VTKFile>{sets}</VTKFile>")
    fields = ma.read_fields("b", "a", crop=3, crop_count=2)
    again = reopened(fields.provenance.of("fields"), fields.columns)
    assert [again.field(row)[0, 0] for row in range(0, 12, 2)] == [4, 6, 7, 0, 2, 3]
    assert again.columns.roles == fields.columns.roles
