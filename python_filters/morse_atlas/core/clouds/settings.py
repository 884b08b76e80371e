"""Parameters of de-noising, thresholding, barcodes and their example data."""

from dataclasses import dataclass, replace
from typing import Literal

from morse_atlas.core.models.settings import DeviceName
from morse_atlas.core.parameters import AUTO, Auto, Settings, parameter, seed_parameter

PICTURE_WIDTH, PICTURE_HEIGHT = 1040, 680

Precision = Literal["auto", "single", "double"]


@dataclass(frozen=True)
class PointSettings(Settings):
    columns: tuple[str, ...] = parameter(
        (),
        "The columns that hold the coordinates. By default Latent or Coordinates, else a data"
        " set's points, else the numeric columns that are not ids or labels.",
    )
    group_by: str = parameter(
        "", "Treat the rows of each value of this column on their own.", picks="column"
    )
    time_column: str = parameter(
        "Time",
        "The column of times, which makes the rows a time series whose bars are judged against"
        " aperiodic series that are as smooth. Time also finds other spellings, such as t or"
        " time (s). Clear it for independent points.",
        advanced=True,
    )


@dataclass(frozen=True)
class PointFileSettings(Settings):
    file_name: str = parameter(
        "",
        "A CSV, TSV, NumPy, MATLAB, HDF5 or VTK file of points, or of their distances.",
        picks="file",
    )
    columns: tuple[str, ...] = parameter(
        (), "The columns, or the matrix, with the coordinates, if the file leaves that open."
    )


@dataclass(frozen=True)
class DenoiseSettings(Settings):
    sigma: float | Auto = parameter(
        AUTO, "Width of the Gaussians, in the units of the coordinates.", above=0
    )
    omega: float | Auto = parameter(
        AUTO, "How strongly the moved points repel each other; 0.1 to 0.5 is usual.", minimum=0
    )
    step: float | Auto = parameter(
        AUTO, "How far the fastest point moves in the first iteration: the paper's c.", above=0
    )
    iterations: int | Auto = parameter(
        AUTO,
        "How often the points are moved. Auto takes 50, or 200 with a given step, but stops before"
        " a clear loop is erased.",
        minimum=0,
    )
    subset: int | Auto = parameter(
        AUTO,
        "How many points are moved. A given number is drawn at random, as in the paper; auto"
        " spreads them evenly and leaves outliers out.",
        minimum=1,
    )
    start_rows: tuple[int, ...] = parameter(
        (),
        "The rows to move, counted from 0, in place of a drawn subset.",
        minimum=0,
        advanced=True,
    )
    scale_columns: bool = parameter(
        False,
        "Divide each coordinate by its standard deviation first. Sigma, step and bars are then in"
        " standard deviations.",
    )
    axes: int | Auto = parameter(
        AUTO,
        "Work on this many principal axes; 0 keeps all coordinates. Auto drops the axes that hold"
        " only noise, unless sigma is given.",
        minimum=0,
        advanced=True,
    )
    smoothing: float | Auto = parameter(
        AUTO,
        "Average a time series over this many steps first, as a Gaussian's deviation. Auto fills"
        " in the jumps of a path with many axes, unless sigma is given.",
        minimum=0,
        advanced=True,
    )
    precision: Precision = parameter(
        "auto",
        "Arithmetic of the Gaussian sums. Auto takes double for a small job with a given sigma.",
        advanced=True,
    )
    device: DeviceName = parameter(
        "auto", "Where the sums run. Auto takes a CUDA GPU for large jobs.", advanced=True
    )
    seed: int = seed_parameter("the subset")

    @property
    def max_iterations(self) -> int:
        if self.iterations != AUTO:
            return self.iterations
        return 50 if self.step == AUTO else 200  # An automatic step is as long as can be.

    def with_drawn_subset(self) -> "DenoiseSettings":
        """The same, but drawing as many starting rows as these settings name."""
        return replace(self, subset=len(self.start_rows) or self.subset, start_rows=())


@dataclass(frozen=True)
class AnimationSettings(Settings):
    animate: bool = parameter(False, "Offer the iterations as time steps, to play them.")


@dataclass(frozen=True)
class DensitySettings(Settings):
    neighbours: int = parameter(
        30, "A point is dense if this many neighbours are near: the paper's k.", minimum=1
    )
    percent: float = parameter(30.0, "The share of the points to keep.", above=0, maximum=100)


@dataclass(frozen=True)
class BarcodeSettings(Settings):
    max_dimension: int = parameter(
        1, "Up to 0: components, 1: loops, 2: voids.", minimum=0, maximum=2
    )
    complex: Literal["rips", "witness"] = parameter(
        "rips", "Vietoris-Rips on the points, or the lazy witness complex on landmarks among them."
    )
    vertices: int | Auto = parameter(
        AUTO,
        "The most points, or landmarks, that the complex is built on. More are thinned out.",
        minimum=1,
    )
    thinning: Literal["even", "random"] = parameter(
        "even", "How those points are picked: farthest first, or at random.", advanced=True
    )
    witness_rank: int = parameter(
        1,
        "A witness discounts the distance to this nearest landmark: de Silva and Carlsson's nu.",
        minimum=0,
        maximum=2,
        advanced=True,
        only_if=("complex", "witness"),
    )
    significance: bool = parameter(
        True, "Judge the bars against hole-free data. Without it, no Betti numbers are given."
    )
    level: float = parameter(
        0.05,
        "How often hole-free data may pass for having a hole, in each dimension, by any test.",
        minimum=0.001,
        maximum=0.2,
        only_if=("significance", True),
    )
    restarts: int = parameter(
        0,
        "De-noise this many other subsets, and count in how many the same class lives. Needs"
        " Dionysus.",
        minimum=0,
        maximum=100,
    )
    seed: int = seed_parameter("the thinning and the hole-free data")


@dataclass(frozen=True)
class ShapeSettings(Settings):
    shape: Literal["circle", "sphere", "point", "figure_eight", "torus", "disc"] = parameter(
        "circle",
        "What to sample. Radii are 1; the torus's tube runs round a circle of radius 2.",
    )
    count: int = parameter(1000, "How many points.", minimum=1)
    noise: float = parameter(
        0.3, "Standard deviation of the Gaussian noise in every coordinate.", minimum=0
    )
    dimension: int = parameter(
        0, "Dimension of the space around the shape; 0 takes the usual one.", minimum=0
    )
    seed: int = seed_parameter("the points")


@dataclass(frozen=True)
class PhotographSettings(Settings):
    blur: float = parameter(
        0.0,
        "Standard deviation of a Gaussian blur, in pixels. These pictures were scaled down, so they"
        " are sharper than any lens, and their 3 x 3 patches are mostly texture.",
        minimum=0,
        maximum=100,
    )


@dataclass(frozen=True)
class PatchSettings(Settings):
    patch_size: int = parameter(3, "Pixels along each side of a patch.", minimum=2, maximum=32)
    patches_per_image: int = parameter(
        5000, "How many patches to draw from each image, before the contrast cut.", minimum=1
    )
    contrast_percent: float = parameter(
        20.0, "The share of each image's patches to keep, by contrast.", above=0, maximum=100
    )
    kind: Literal["natural", "range"] = parameter(
        "natural",
        "In a natural image 0 is black, and is raised to the darkest other value. In a range image"
        " it is a missing distance, and its patches are left out.",
    )
    seed: int = seed_parameter("the patch positions")
