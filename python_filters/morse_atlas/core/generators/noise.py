"""Gaussian random fields."""

import numpy as np
from scipy import fft


def random_field(
    rng: np.random.Generator,
    shape: tuple[int, ...],
    length: float,
    decay: float = 8.0,
    stretch: float = 1.0,
) -> np.ndarray:
    """A float32 field of mean 0 and variance 1, with features about `length` samples across.

    decay: the power by which shorter waves fade; 1 is rough, 8 smooth.
    stretch: how much longer features are along one random direction in x and y.
    """
    *waves, last = np.meshgrid(
        *map(fft.fftfreq, shape[:-1]), fft.rfftfreq(shape[-1]), indexing="ij", sparse=True
    )
    angle = rng.uniform(0, np.pi)
    cosine, sine, along_y, along_x = (
        float(np.cos(angle)),
        float(np.sin(angle)),
        waves[-1].astype(np.float32),
        last.astype(np.float32),
    )
    lengthwise = stretch * (cosine * along_x + sine * along_y)
    crosswise = cosine * along_y - sine * along_x
    squared = (
        lengthwise**2 + crosswise**2 + sum(wave.astype(np.float32) ** 2 for wave in waves[:-1])
    )
    amplitude = (1 + squared * (4 * length**2 / decay)) ** (-decay / 2)
    amplitude.flat[0] = 0
    white = rng.standard_normal((*amplitude.shape, 2), np.float32).view(np.complex64)[..., 0]
    field = fft.irfftn(white * amplitude, s=shape)
    return field / field.std()
