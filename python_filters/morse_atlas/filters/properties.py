"""Declared parameters as ParaView properties: their names, and their values in both directions."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple, cast

from morse_atlas.core.arcs.settings import USUAL_SHARE
from morse_atlas.core.parameters import AUTO, Parameter
from morse_atlas.core.reporting import log

AUTO_NUMBER = -1
# Menus cannot offer an empty entry.
BLANK_ENTRY: dict[str | None, str] = {"array": "(automatic)", "column": "(none)"}


class _Alternative(NamedTuple):
    """A number that has no menu of modes, but an entry in that of another."""

    other: str
    entry: str
    first_value: float


_ALTERNATIVES = {"relative_threshold": _Alternative("threshold", "Relative", USUAL_SHARE)}


def _menu(name: str, entry: str, help: str) -> Parameter:
    entries = "Auto", entry, *(a.entry for a in _ALTERNATIVES.values() if a.other == name)
    return Parameter(f"{name}_mode", cast(Any, Literal)[entries], "Auto", help)


def properties_of(declared: Parameter) -> list[Parameter]:
    """What a panel shows for a parameter. It has no type for "a number or auto"."""
    if declared.picks in BLANK_ENTRY:
        return [replace(declared, default=declared.default or BLANK_ENTRY[declared.picks])]
    if not declared.automatic:
        return [declared]
    number = replace(declared, annotation=declared.kind)
    if alternative := _ALTERNATIVES.get(declared.name):
        only_if = f"{alternative.other}_mode", alternative.entry
        return [replace(number, default=alternative.first_value, only_if=only_if)]
    if declared.manual_mode:
        menu = _menu(declared.name, declared.manual_mode, declared.help)
        return [menu, replace(number, default=0, only_if=(menu.name, declared.manual_mode))]
    text = f"{declared.help} {AUTO_NUMBER} is auto."
    default = AUTO_NUMBER if declared.default == AUTO else declared.default
    return [replace(number, default=default, help=text, minimum=AUTO_NUMBER, above=None)]


def _value_in_mode(declared: Parameter, properties: dict[str, Any]) -> Any:
    """Of a number that counts only while a menu has its entry."""
    *menus, number = properties_of(declared)
    (name, entry), value = cast(tuple[str, str], number.only_if), properties[declared.name]
    # An alternative's menu is checked with the number that owns it.
    mode = menus[0].checked(properties[name]) if menus else properties[name].title()
    if mode == entry:
        return value
    if value != number.default:
        menu = name.title().replace("_", "")
        log.warning(
            f"{declared.camel_name} {value:g} is not used, since {menu} is {mode}."
            f" Set that to {entry} to use it."
        )
    return AUTO


def value_of(declared: Parameter, properties: dict[str, Any]) -> Any:
    value = properties[declared.name]
    if declared.manual_mode or declared.name in _ALTERNATIVES:
        return _value_in_mode(declared, properties)
    if declared.automatic:
        return AUTO if value == AUTO_NUMBER else value
    if declared.several:
        return [part for part in value if part not in (None, "")]
    return "" if value in (None, BLANK_ENTRY.get(declared.picks)) else value
