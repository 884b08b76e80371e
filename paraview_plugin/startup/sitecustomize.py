"""Lets ParaView 5.11.0 load Python plugins on Python 3.11. This folder goes on PYTHONPATH.

That ParaView imports inspect.getargspec, which is gone, before any plugin could restore it.
"""

import inspect

if not hasattr(inspect, "getargspec"):
    inspect.getargspec = inspect.getfullargspec  # type: ignore[attr-defined]
