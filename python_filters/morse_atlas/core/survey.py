"""Which libraries and devices the running Python has."""

import re
import sys
import warnings
from importlib import import_module
from typing import Literal, NamedTuple

from morse_atlas.core.errors import install_hint

MARK = "Morse Atlas survey: "


class Finding(NamedTuple):
    """A library goes by its package's name, and if it is "ok", its detail is its version."""

    name: str
    state: Literal["ok", "absent", "MISSING", "TOO OLD"]
    detail: str

    @property
    def is_fault(self) -> bool:
        return self.state.isupper()


class Library(NamedTuple):
    """oldest: the oldest version that the tests pass with, as in pyproject.toml."""

    module: str
    oldest: str
    purpose: str


NEEDED = {
    "numpy": Library("numpy", "1.24.2", "Everything"),
    "scipy": Library("scipy", "1.11.1", "Latent Projector"),
    "numba": Library("numba", "0.59.0", "Arc Rasterizer"),
    "torch": Library("torch", "2.3.0", "Latent Encoder"),
    "scikit-learn": Library("sklearn", "1.5.0", "Latent Projector"),
    "openTSNE": Library("openTSNE", "1.0.0", "t-SNE"),
    "threadpoolctl": Library("threadpoolctl", "3.1.0", "Topological Denoise"),
    "matplotlib": Library("matplotlib", "3.7.0", "Figures"),
    "fonttools": Library("fontTools", "4.38.0", "Figures"),
    "pillow": Library("PIL", "9.4.0", "Pictures"),
    "gudhi": Library("gudhi", "3.11.0", "Persistence Barcode"),
    "ripser": Library("ripser", "0.6.8", "Persistence Barcode"),
    "natsort": Library("natsort", "8.0.0", "Reading files"),
    "pandas": Library("pandas", "2.1.4", "Reading tables"),
    "xarray": Library("xarray", "2024.10.0", "Reading files"),
    "cf-xarray": Library("cf_xarray", "0.9.0", "Reading files"),
    "cftime": Library("cftime", "1.6.2", "Reading dates"),
    "tifffile": Library("tifffile", "2023.7.10", "Reading TIFF"),
    "imagecodecs": Library("imagecodecs", "2023.9.18", "Reading pictures"),
    "filelock": Library("filelock", "3.12.0", "Writing results"),
    "platformdirs": Library("platformdirs", "3.0.0", "The cache"),
    "tqdm": Library("tqdm", "4.65.0", "Progress bars"),
}
OPTIONAL = {
    "vtk": Library("vtkmodules", "9.2.6", "Reading VTK files"),
    "h5py": Library("h5py", "3.8.0", "Reading HDF5"),
    "netCDF4": Library("netCDF4", "1.6.3", "Reading netCDF"),
    "zarr": Library("zarr", "2.18.0", "Reading Zarr"),
    "cfgrib": Library("cfgrib", "0.9.14.1", "Reading GRIB"),
    "anndata": Library("anndata", "0.10.9", "Reading .h5ad"),
    "umap-learn": Library("umap", "0.5.6", "UMAP"),
    "dionysus": Library("dionysus", "2.1.1", "Confidence across restarts"),
    "distributed": Library("distributed", "2024.8.0", "A scheduler"),
}


def requirement(package: str) -> str:
    """As pip takes it. Later releases of Dionysus have no wheel."""
    return (
        f"{package}{'==' if package == 'dionysus' else '>='}{(NEEDED | OPTIONAL)[package].oldest}"
    )


def _release(version: str) -> list[int]:
    """The leading numbers, so that 2.3.0+cpu and 2.3.0.post100 are both 2.3.0."""
    numbers = re.match(r"[\d.]*", version)[0].split(".")  # type: ignore[index]
    return [*map(int, filter(None, numbers)), 0, 0, 0][:3]


def _finding(package: str, library: Library) -> Finding:
    advice = install_hint(f"'{requirement(package)}'")
    try:
        version = str(getattr(import_module(library.module), "__version__", ""))
    except Exception as error:  # A library that is built for another NumPy raises anything.
        state: Literal["MISSING", "absent"] = "MISSING" if package in NEEDED else "absent"
        return Finding(package, state, f"{library.purpose} needs it ({error}). {advice}")
    if version[:1].isdigit() and _release(version) < _release(library.oldest):
        return Finding(package, "TOO OLD", f"{version} is too old for {library.purpose}. {advice}")
    return Finding(package, "ok", version or "present")


def survey() -> list[Finding]:
    findings = [Finding("Python", "ok", f"{sys.version.split()[0]} in {sys.prefix}")]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        findings += [_finding(*entry) for entry in (NEEDED | OPTIONAL).items()]
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_available():
        return [*findings, Finding("GPU", "ok", torch.cuda.get_device_name())]
    advice = "Networks run on the CPU. A GPU needs torch built for CUDA, and its driver."
    return [*findings, Finding("GPU", "absent", advice)]
