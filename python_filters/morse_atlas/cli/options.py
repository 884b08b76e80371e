"""Declared parameters as command-line options."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from morse_atlas.core.parameters import AUTO, Parameter, S, Settings, parameters_in, settings_from


def _parser_of(declared: Parameter) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            return text if declared.automatic and text == AUTO else declared.kind(text)
        except ValueError:
            raise argparse.ArgumentTypeError(f"must be {declared.allowed}; got {text!r}") from None

    return parse


def add_options(parser: argparse.ArgumentParser, *groups: type[Settings]) -> None:
    """Options that are left out stay out of the result, so that the declared defaults hold."""
    for declared in parameters_in(*groups):
        default = f" Default: {declared.default}." if declared.default else ""
        details: dict[str, Any] = {"default": argparse.SUPPRESS}
        details["help"] = (declared.help + default).replace("%", "%%")
        if declared.kind is bool:
            details["action"] = argparse.BooleanOptionalAction if declared.default else "store_true"
        else:
            details["action"] = "append" if declared.is_joined else "store"
            details["type"] = _parser_of(declared)
            details["nargs"] = (declared.length or "+") if declared.several else None
            placeholder = {int: "N", float: "X", str: (declared.picks or "name").upper()}
            details["metavar"] = "|".join(declared.choices) or placeholder[declared.kind]
        parser.add_argument(declared.option, **details)


def add_output(
    parser: argparse.ArgumentParser, metavar: str = "DIR", text: str = "Where to write."
) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar=metavar, help=text)


def add_map(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("map", type=Path, metavar="MAP", help="An output folder of embed.")


def options_in(arguments: argparse.Namespace, *groups: type[Settings]) -> dict[str, Any]:
    """Those of the declared options that were given."""
    return {
        p.name: getattr(arguments, p.name) for p in parameters_in(*groups) if p.name in arguments
    }


def settings_in(arguments: argparse.Namespace, group: type[S]) -> S:
    return settings_from(group, vars(arguments))
