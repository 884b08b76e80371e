"""The point-cloud filters as plain VTK algorithms."""

import numpy as np
import pytest

from morse_atlas.filters.clouds.barcode import PersistenceBarcode
from morse_atlas.filters.clouds.sources import NoisyShape, PointCloudReader
from morse_atlas.filters.clouds.treatments import DensityThreshold, TopologicalDenoise
from morse_atlas.readers.vtk_data import points_of, rows_of
from tests.core.clouds.generators import oval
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


def test_several_series_get_bars_and_a_warning_until_they_are_grouped(tmp_path, vtk_warnings):
    steps = np.arange(240)
    points = oval(steps % 120 / 8) + steps[:, None] // 120 * 5
    np.savez(tmp_path / "runs.npz", points=points, Time=steps % 120, Run=steps // 120)
    reader = connected(PointCloudReader(), FileName=str(tmp_path / "runs.npz"))
    together = connected(PersistenceBarcode(), reader)
    assert set(rows_of(result(together, 0))["Finding"]) == {"not judged"}
    assert "several series" in vtk_warnings[0]
    apart = connected(PersistenceBarcode(), reader, GroupBy="Run", Level=0.2)
    assert rows_of(result(apart, 2))["Betti1"].tolist() == [1, 1]
