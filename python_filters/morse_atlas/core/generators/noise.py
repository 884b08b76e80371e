"""Gaussian random fields."""

import numpy as np
from scipy import fft


def random_field(
    rng: np.random.Generator,
    shape: tuple[int, int],
    length: float,
    decay: float = 8.0,
    stretch: float = 1.0,
) -> np.ndarray:
    """A float32 field of mean 0 and variance 1, with features about `length` samples across.

    decay: the power by which shorter waves fade; 1 is rough, 8 smooth.
    stretch: how much longer features are along one random direction.
    """
    along_y = fft.fftfreq(shape[0]).astype(np.float32)[:, None]
    along_x = fft.rfftfreq(shape[1]).astype(np.float32)
    angle = rng.uniform(0, np.pi)
    cosine, sine = float(np.cos(angle)), float(np.sin(angle))
    lengthwise = stretch * (cosine * along_x + sine * along_y)
    crosswise = cosine * along_y - sine * along_x
    amplitude = (1 + (lengthwise**2 + crosswise**2) * (4 * length**2 / decay)) ** (-decay / 2)
    amplitude[0, 0] = 0
    white = rng.standard_normal((*amplitude.shape, 2), np.float32).view(np.complex64)[..., 0]
    field = fft.irfft2(white * amplitude, s=shape)
    return field / field.std()
