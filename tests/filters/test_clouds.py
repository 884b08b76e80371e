"""The point-cloud filters as plain VTK algorithms."""

import numpy as np
import pytest

from morse_atlas.filters.clouds.barcode import PersistenceBarcode
from morse_atlas.filters.clouds.sources import NoisyShape
from morse_atlas.filters.clouds.treatments import DensityThreshold, TopologicalDenoise
from morse_atlas.readers.vtk_data import points_of, rows_of
from tests.support import connected, result


@pytest.mark.parametrize(
    ("treatment", "options"), [(TopologicalDenoise, {}), (DensityThreshold, {"Percent": 80})]
)
def test_a_noisy_circle_has_one_loop(treatment, options):
    treated = connected(treatment(), connected(NoisyShape(), Count=400, Noise=0.12), **options)
    barcode = connected(PersistenceBarcode(), treated, port=1, Level=0.1)
    assert np.allclose(np.linalg.norm(points_of(result(treated, 1)), axis=1), 1, atol=0.35)
    betti = rows_of(result(barcode, 2))
    assert (betti["Betti0"][0], betti["Betti1"][0]) == (1, 1)
    assert result(barcode, 1).GetNumberOfCells() == result(barcode, 0).GetNumberOfRows()
