"""Generated tissue, as an electron microscope shows it: noisy cells between dark membranes."""

import numpy as np
from scipy.ndimage import distance_transform_edt, gaussian_filter

from morse_atlas.core.generators.noise import random_field


def membranes(
    rng: np.random.Generator, shape: tuple[int, ...], cell_size: float = 60.0, grain: float = 22.0
) -> np.ndarray:
    """A uint8 image of cells about `cell_size` pixels across, with noise of `grain` grey levels."""
    cells = _cells(rng, shape, cell_size)
    brightness = rng.normal(170, 20, cells.max() + 1).astype(np.float32)[cells]
    organelles = np.clip(random_field(rng, shape, cell_size) - 1.2, 0, 0.3) / 0.3
    mottling = random_field(rng, shape, 6.0, decay=3.0)
    cytoplasm = brightness - 70 * organelles + grain * (1 + organelles) * mottling

    on_border = (cells != np.roll(cells, 1, axis=0)) | (cells != np.roll(cells, 1, axis=1))
    on_border[0] = on_border[:, 0] = False
    stain = np.tanh(8 * gaussian_filter(on_border.astype(np.float32), 1.6))
    darkness = stain * (0.75 + 0.1 * random_field(rng, shape, cell_size / 2))
    image = cytoplasm * (1 - darkness) + grain / 2 * rng.standard_normal(shape, np.float32)
    return np.clip(image, 0, 255).astype(np.uint8)


def _cells(rng: np.random.Generator, shape: tuple[int, ...], cell_size: float) -> np.ndarray:
    """The label of each pixel: Voronoi cells of unevenly spread nuclei, with wavy borders."""
    crowding = np.exp(random_field(rng, shape, 4 * cell_size))
    count = 2 + rng.poisson(shape[0] * shape[1] / cell_size**2)
    odds = crowding.ravel().astype(np.float64)
    nuclei = np.zeros(shape, np.int32)
    nuclei.flat[rng.choice(nuclei.size, count, p=odds / odds.sum())] = np.arange(1, count + 1)
    nearest = distance_transform_edt(nuclei == 0, return_distances=False, return_indices=True)
    warp = np.stack([random_field(rng, shape, 1.5 * cell_size) for _ in shape])
    rows, columns = (np.indices(shape) + cell_size / 8 * warp).astype(np.intp)
    return nuclei[tuple(nearest)][rows.clip(0, shape[0] - 1), columns.clip(0, shape[1] - 1)]
