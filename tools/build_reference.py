"""Print docs/filters.md from the filters' declarations."""

import inspect
from collections.abc import Iterator

from morse_atlas.core.parameters import Parameter
from morse_atlas.filters.base import Filter
from morse_atlas.filters.catalog import FILTERS

INTRODUCTION = """\
# Filter reference

All are under **Morse Atlas** in the Sources and Filters menus. In pvpython the name is the label
without spaces. Python functions take the same parameters in `snake_case`, and commands as
`--options`. This page is printed by `./run python tools/build_reference.py`."""


def _default(shown: Parameter) -> str:
    return "" if shown.default in ("", ()) else f"`{shown.default}`"


def section(declared: type[Filter]) -> Iterator[str]:
    yield f"\n## {declared.label}\n\n{inspect.getdoc(declared)}\n\n| Port | | |\n|---|---|---|"
    for source in declared.inputs:
        yield f"| `{source.name}` | in{', optional' * source.optional} | {source.help} |"
    for port, output in enumerate(declared.outputs):
        yield f"| {output.name} | out {port}, {output.type} | {output.help} |"
    yield "\n| Property | Default | Values | |\n|---|---|---|---|"
    for shown in declared.properties():
        if shown.picks != "nothing":
            values = shown.allowed + " (several)" * shown.several
            yield f"| `{shown.camel_name}` | {_default(shown)} | {values} | {shown.help} |"


print(INTRODUCTION)
for declared in FILTERS:
    print(*section(declared), sep="\n")
