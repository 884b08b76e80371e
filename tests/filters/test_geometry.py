from dataclasses import replace

import numpy as np
import pytest

from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.filters.members import on_member
from morse_atlas.readers.vtk_data import points_of, rows_of

EVEN = Geometry(np.arange(6) * 0.5, np.arange(8) * 2.0, np.array([3.0, -1, 7]))
RING = np.linspace(1, 2, 6)[:, None] * np.exp(1j * np.linspace(0, 4, 8))
GEOMETRIES = {
    "even": EVEN,
    "upright plane": replace(EVEN, basis=np.array([[1.0, 0, 0], [0, 0, 1]])),
    "upside down": replace(EVEN, basis=np.array([[1.0, 0, 0], [0, -1, 0]])),
    "turned": replace(EVEN, basis=np.array([[0.8, 0.6, 0], [-0.6, 0.8, 0]])),
    "uneven": replace(EVEN, x=np.arange(8.0) ** 2),
    "curved": Geometry.through(np.stack([RING.real, RING.imag, 0 * RING.real], -1)),
}


@pytest.mark.parametrize("shape", [(6, 8), (4, 20)])
@pytest.mark.parametrize("name", GEOMETRIES)
def test_each_value_lands_on_its_own_point(name, shape):
    geometry = GEOMETRIES[name]
    rows, columns = geometry.pixel_centres(shape)
    data = on_member(geometry, {"at": geometry.points(rows[:, None], columns)})
    assert np.allclose(rows_of(data)["at"], points_of(data))
    assert data.IsA("vtkImageData") == (name != "turned" and name != "curved")


def test_pixels_at_the_grids_resolution_are_its_samples():
    rows, columns = GEOMETRIES["uneven"].pixel_centres((6, 8), by_sample=True)
    assert np.allclose(rows, range(6)) and np.allclose(columns, range(8))


@pytest.mark.parametrize("name", GEOMETRIES)
def test_a_grid_is_found_again_from_its_nodes(name):
    nodes = GEOMETRIES[name].points(*np.indices((6, 8)))
    found = Geometry.through(nodes)
    assert np.allclose(found.points(*np.indices((6, 8))), nodes)
    assert (found.nodes is not None) == (name == "curved")
