"""The declared analyses, by name.

Each enters itself as it is declared. That lets a result have its figure drawn and its folder
written, which the core cannot do.
"""

from typing import Any

ANALYSES: dict[str, Any] = {}
