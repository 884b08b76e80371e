"""Declared parameters as ParaView properties: their names, and their values in both directions."""

from dataclasses import replace
from typing import Any, Literal, cast

from morse_atlas.core.parameters import AUTO, Parameter
from morse_atlas.core.reporting import log

AUTO_NUMBER = -1
# Menus cannot offer an empty entry.
BLANK_ENTRY: dict[str | None, str] = {"array": "(automatic)", "column": "(none)"}


def properties_of(declared: Parameter) -> list[Parameter]:
    """What a panel shows for a parameter. It has no type for "a number or auto"."""
    if declared.picks in BLANK_ENTRY:
        return [replace(declared, default=declared.default or BLANK_ENTRY[declared.picks])]
    if not declared.automatic:
        return [declared]
    number = replace(declared, annotation=declared.kind)
    is_auto = declared.default == AUTO
    if not declared.manual_mode:
        text = f"{declared.help} {AUTO_NUMBER} is auto."
        default = AUTO_NUMBER if is_auto else declared.default
        return [replace(number, default=default, help=text, minimum=AUTO_NUMBER, above=None)]
    modes = cast(Any, Literal)["Auto", declared.manual_mode]
    mode = Parameter(f"{declared.name}_mode", modes, "Auto", declared.help)
    return [mode, replace(number, default=0, only_if=(mode.name, declared.manual_mode))]


def value_of(declared: Parameter, properties: dict[str, Any]) -> Any:
    value = properties[declared.name]
    if declared.manual_mode:
        mode = properties_of(declared)[0]
        if mode.checked(properties[mode.name]) != "Auto":
            return value
        if value:
            log.warning(
                f"{declared.camel_name} {value:g} is not used, since {mode.camel_name} is Auto."
                f" Set that to {declared.manual_mode} to use it."
            )
        return AUTO
    if declared.automatic:
        return AUTO if value == AUTO_NUMBER else value
    if declared.several:
        return [part for part in value if part not in (None, "")]
    return "" if value in (None, BLANK_ENTRY.get(declared.picks)) else value
