"""High-contrast image patches as points on a sphere, after Lee, Pedersen and Mumford."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct
from scipy.ndimage import gaussian_filter

from morse_atlas.core.clouds.point_tables import COORDINATES
from morse_atlas.core.clouds.sampling import random_rows
from morse_atlas.core.clouds.settings import PatchSettings, PhotographSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.colours import brightness
from morse_atlas.core.reporting import progress
from morse_atlas.core.tables import Columns, join_rows

_MAX_VALUES = 2**27
_FLAT = 1e-9  # A contrast that is only rounding, between logarithms.


def patches_of(images: Collection, settings: PatchSettings) -> Columns:
    """MemberId, the patch's corner, its contrast, and its unit vector of size² - 1 coordinates."""
    kept = len(images) * settings.contrast_percent / 100
    if max(kept, 1) * settings.patches_per_image * settings.patch_size**2 > _MAX_VALUES:
        raise AtlasError("So many patches would not fit in memory. Lower patches_per_image.")
    random, basis = np.random.default_rng(settings.seed), contrast_basis(settings.patch_size)
    tables = []
    for row, member in enumerate(images.columns["MemberId"]):
        progress("Cutting patches", row, len(images))
        table = _patches_in(_logarithm(images.field(row), settings), basis, settings, random)
        tables.append({"MemberId": np.full(len(table["Contrast"]), member)} | table)
    lengths = [len(table["Contrast"]) for table in tables]
    if not sum(lengths):
        raise AtlasError("No patch has any contrast. Use other images.")
    return join_rows(tables, lengths)


def contrast_basis(size: int) -> np.ndarray:
    """Rows that take a patch to coordinates whose length is its contrast norm; smoothest first.

    The norm sums squared differences of adjacent pixels. That is the quadratic form of the grid's
    Laplacian, whose eigenvectors are the DCT's. Leaving the constant one out subtracts the mean.
    """
    cosines = dct(np.eye(size), norm="ortho", axis=0)
    along_one_axis = 2 - 2 * np.cos(np.pi * np.arange(size) / size)
    eigenvalues = np.add.outer(along_one_axis, along_one_axis).ravel()
    basis = np.sqrt(eigenvalues)[:, None] * np.kron(cosines, cosines)
    return basis[np.argsort(eigenvalues, kind="stable")[1:]]


def sample_photographs(settings: PhotographSettings) -> Collection:
    """The two photographs that come with scikit-learn, in grey."""
    from sklearn.datasets import load_sample_images

    grey = brightness(np.array(load_sample_images().images)[:, ::-1])
    return Collection.from_arrays(gaussian_filter(grey, settings.blur, axes=(1, 2)))


def _logarithm(image: np.ndarray, settings: PatchSettings) -> np.ndarray:
    image = image.astype(np.float64)
    if np.any(image < 0):
        raise AtlasError("Patches take logarithms, but an image has negative values. Shift it.")
    positive = image[image > 0]
    image[image == 0] = positive.min() if settings.kind == "natural" and len(positive) else np.nan
    return np.log(np.where(np.isfinite(image), image, np.nan))


def _patches_in(
    image: np.ndarray, basis: np.ndarray, settings: PatchSettings, random: np.random.Generator
) -> Columns:
    size = settings.patch_size
    if size > min(image.shape):
        raise AtlasError(f"An image is only {min(image.shape)} pixels across. Lower patch_size.")
    windows = sliding_window_view(image, (size, size))
    places = random_rows(math.prod(windows.shape[:2]), settings.patches_per_image, random)
    y, x = np.unravel_index(places, windows.shape[:2])
    vectors = windows[y, x].reshape(len(places), -1) @ basis.T
    contrasts = np.linalg.norm(vectors, axis=1)
    count = math.ceil(np.isfinite(contrasts).sum() * settings.contrast_percent / 100)
    kept = np.argsort(-contrasts, kind="stable")[:count]
    kept = np.sort(kept[contrasts[kept] > _FLAT])
    return {
        "PatchX": x[kept],
        "PatchY": y[kept],
        "Contrast": contrasts[kept],
        COORDINATES: vectors[kept] / contrasts[kept, None],
    }
