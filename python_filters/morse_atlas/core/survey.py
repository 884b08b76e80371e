"""Which libraries and devices the running Python has."""

import re
import sys
import warnings
from importlib import import_module
from typing import Literal, NamedTuple

from morse_atlas.core.errors import install_hint
from morse_atlas.core.files import shipped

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
    """requirement: as pip takes it. extra: the one that asks for it, or none if it is needed."""

    module: str
    requirement: str
    extra: str


# Where a package is not imported by its own name.
_MODULES = {
    "cf-xarray": "cf_xarray",
    "fonttools": "fontTools",
    "pillow": "PIL",
    "scikit-learn": "sklearn",
    "umap-learn": "umap",
    "vtk": "vtkmodules",
}
# Python 3.10 has no reader for TOML.
_DECLARED = re.compile(r'(?m)^(?:(\w+) = \[|  )"(([\w-]+)[>=]=[\d.]+)"')

LIBRARIES = {
    package: Library(_MODULES.get(package, package), requirement, extra)
    for extra, requirement, package in _DECLARED.findall(
        shipped("pyproject.toml").read_text("utf-8")
    )
}
NEEDED = [package for package, library in LIBRARIES.items() if not library.extra]


def _release(version: str) -> list[int]:
    """The leading numbers, so that 2.3.0+cpu and 2.3.0.post100 are both 2.3.0."""
    numbers = re.match(r"[\d.]*", version)[0].split(".")  # type: ignore[index]
    return [*map(int, filter(None, numbers)), 0, 0, 0][:3]


def _finding(package: str, library: Library) -> Finding:
    advice = install_hint(f"'{library.requirement}'")
    user = f"The extra {library.extra}" if library.extra else "Morse Atlas"
    try:
        version = str(getattr(import_module(library.module), "__version__", ""))
    except Exception as error:  # A library that is built for another NumPy raises anything.
        state: Literal["MISSING", "absent"] = "MISSING" if package in NEEDED else "absent"
        return Finding(package, state, f"{user} needs it ({error}). {advice}")
    if version[:1].isdigit() and _release(version) < _release(
        library.requirement.rpartition("=")[2]
    ):
        return Finding(package, "TOO OLD", f"{version} is too old. {advice}")
    return Finding(package, "ok", version or "present")


def survey() -> list[Finding]:
    findings = [Finding("Python", "ok", f"{sys.version.split()[0]} in {sys.prefix}")]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        findings += [_finding(*entry) for entry in LIBRARIES.items()]
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_available():
        return [*findings, Finding("GPU", "ok", torch.cuda.get_device_name())]
    advice = "Networks run on the CPU. A GPU needs torch built for CUDA, and its driver."
    return [*findings, Finding("GPU", "absent", advice)]
