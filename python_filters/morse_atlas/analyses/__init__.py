"""One module for each analysis, with the declaration from which all its interfaces follow."""

import pkgutil
from importlib import import_module

# Importing a declaration registers it.
for module in pkgutil.iter_modules(__path__, f"{__name__}."):
    import_module(module.name)
