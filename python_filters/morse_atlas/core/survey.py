"""Which libraries and devices the running Python has."""

import sys
from typing import Literal, NamedTuple

from morse_atlas.core.errors import AtlasError, require

MARK = "Morse Atlas survey: "


class Finding(NamedTuple):
    """A library goes by its package's name, and if it is there, its detail is its version."""

    name: str
    state: Literal["ok", "absent", "MISSING"]
    detail: str


# Package: its module, and what needs it.
NEEDED = {
    "numpy": ("numpy", "Everything"),
    "scipy": ("scipy", "Latent Projector"),
    "numba": ("numba", "Arc Rasterizer"),
    "torch": ("torch", "Latent Encoder"),
    "scikit-learn": ("sklearn", "Latent Projector"),
    "matplotlib": ("matplotlib", "Latent Inspector"),
    "pillow": ("PIL", "Latent Inspector"),
    "gudhi": ("gudhi", "Persistence Barcode"),
    "natsort": ("natsort", "Reading files"),
    "tifffile": ("tifffile", "Reading TIFF"),
    "platformdirs": ("platformdirs", "The cache"),
}
_OPTIONAL = {
    "vtk": ("vtkmodules", "Reading VTK files"),
    "h5py": ("h5py", "Reading HDF5"),
    "netCDF4": ("netCDF4", "Reading netCDF"),
    "dionysus==2.1.1": ("dionysus", "Confidence across restarts"),
    "distributed": ("distributed", "A scheduler"),
}


def survey() -> list[Finding]:
    findings = [Finding("Python", "ok", f"{sys.version.split()[0]} in {sys.prefix}")]
    for package, (module, purpose) in (NEEDED | _OPTIONAL).items():
        try:
            version = getattr(require(module, purpose, package), "__version__", "present")
            findings.append(Finding(package, "ok", str(version)))
        except AtlasError as error:
            findings.append(
                Finding(package, "MISSING" if package in NEEDED else "absent", str(error))
            )
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_available():
        return [*findings, Finding("GPU", "ok", torch.cuda.get_device_name())]
    advice = "Networks run on the CPU. A GPU needs torch built for CUDA, and its driver."
    return [*findings, Finding("GPU", "absent", advice)]
