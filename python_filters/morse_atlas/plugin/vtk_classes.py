"""Makes every class of VTK and ParaView known to Python before a filter can meet it."""

from contextlib import suppress
from importlib import import_module


def import_vtk_classes() -> None:
    """Import all wrapped modules, which takes a tenth of a second.

    An object whose module is not imported reaches Python as one of its base classes, without its
    own methods. Its class then stays that base for the whole session, even after the import. A
    user's pipeline may hold any class, and a fresh window has imported almost none.
    """
    for package in "vtkmodules", "paraview.modules":
        for name in import_module(package).__all__:
            if name.startswith("vtk"):
                with suppress(ImportError):  # A module may need a library that is not installed.
                    import_module(f"{package}.{name}")
