"""The cylinder flow's way in, until it uses `labelled` and `variable_stack`."""

from typing import Any

from morse_atlas.core.fields import labelled
from morse_atlas.core.fields.variable_stack import VariableStack

__all__ = ["Variable", "VariableStack"]


def Variable(shape: Any, read: Any, components: int, columns: Any) -> labelled.Variable:
    return labelled.Variable.of(read.__self__, "tyxv")
