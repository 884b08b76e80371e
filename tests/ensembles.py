"""A small ensemble with a known answer: a plume that leans left in some runs, right in others."""

import numpy as np

from tests.support import grid, smooth_fields, write_vtk

LEANING_LEFT = [1, 3, 4, 8]


def write_ensemble(folder):
    """A Cinema database of 8 runs at 4 times. The domain is 10 to 13.1 by 0 to 3.1."""
    (folder := folder / "runs.cdb").mkdir()
    (y, x), lines = np.mgrid[:32, :32], ["sim,time,FILE"]
    for run, noise in enumerate(smooth_fields(8, 32, 32), 1):
        for step in range(4):
            lean = (0.25 + 0.03 * step) * (-1 if run in LEANING_LEFT else 1)
            plume = np.exp(-(((x - 16 - lean * y) / 3) ** 2)) * (1 + np.cos(y / 3) / 3)
            image = grid(plume + 0.03 * noise)
            image.SetOrigin(10, 0, 0)
            image.SetSpacing(0.1, 0.1, 1)
            lines.append(f"{run},{step / 2},{write_vtk(folder / f'{run}_{step}.vti', image).name}")
    (folder / "data.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder
