"""Which libraries and devices the running Python has, as (name, state, detail)."""

import sys

from morse_atlas.core.errors import AtlasError, require

MARK = "Morse Atlas survey: "

# Module: its package, and what needs it.
_NEEDED = {
    "numpy": ("numpy", "Everything"),
    "numba": ("numba", "Arc Rasterizer"),
    "sklearn": ("scikit-learn", "Latent Projector"),
    "torch": ("torch", "Latent Encoder"),
    "matplotlib": ("matplotlib", "Latent Inspector"),
    "gudhi": ("gudhi", "Persistence Barcode"),
    "ripser": ("ripser", "Persistence Barcode"),
    "natsort": ("natsort", "Reading files"),
    "platformdirs": ("platformdirs", "The cache"),
    "tifffile": ("tifffile", "Reading TIFF"),
}
_OPTIONAL = {
    "vtkmodules": ("vtk", "Reading VTK files"),
    "h5py": ("h5py", "Reading HDF5"),
    "netCDF4": ("netCDF4", "Reading netCDF"),
    "dionysus": ("dionysus==2.1.1", "Confidence across restarts"),
    "distributed": ("distributed", "A scheduler"),
}


def survey() -> list[tuple[str, str, str]]:
    findings = [("Python", "ok", f"{sys.version.split()[0]} in {sys.prefix}")]
    for module, (package, purpose) in (_NEEDED | _OPTIONAL).items():
        try:
            version = getattr(require(module, purpose, package), "__version__", "present")
            findings.append((module, "ok", version))
        except AtlasError as error:
            findings.append((module, "MISSING" if module in _NEEDED else "absent", str(error)))
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_available():
        return [*findings, ("GPU", "ok", torch.cuda.get_device_name())]
    return [
        *findings,
        ("GPU", "absent", "Networks run on the CPU. A GPU needs torch built for CUDA."),
    ]
