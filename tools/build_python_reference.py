"""Print docs/python.md from the public functions' signatures and docstrings."""

import inspect
import re
from typing import Any

import morse_atlas as ma

INTRODUCTION = """\
# Python reference

These follow `import morse_atlas as ma`. Keywords that are not explained here are the parameters of
the [filter reference](filters.md) in `snake_case`, and `help()` explains them too. This page is
printed by `./run python tools/build_python_reference.py`."""


def _call(name: str, function: Any) -> str:
    signature = inspect.signature(function)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    return f"{name}{signature.replace(parameters=bare, return_annotation=signature.empty)}"


def _as_markdown(documented: Any) -> str:
    """Examples are fenced, and lines that explain an argument become a list."""
    paragraphs = (inspect.getdoc(inspect.unwrap(documented)) or "").split("\n\n")
    return "\n\n".join(
        f"```pycon\n{text}\n```"
        if text.startswith(">>>")
        else re.sub(r"(?m)^(\w+): ", r"- `\1`: ", text)
        for text in paragraphs
    )


print(INTRODUCTION)
for name in vars(ma)["__all__"]:
    if inspect.isfunction(public := getattr(ma, name)):
        print(f"\n## {name}\n\n`ma.{_call(name, public)}`\n\n{_as_markdown(public)}")

for kind in ma.Atlas, ma.Result:
    print(f"\n## {kind.__name__}\n\n{_as_markdown(kind)}\n\n| | |\n|---|---|")
    for name, part in vars(kind).items():
        if not name.startswith("_") and (callable(part) or hasattr(part, "__get__")):
            shown = _call(name, part) if callable(part) else name
            print(f"| `{shown}` | {' '.join((inspect.getdoc(part) or '').split())} |")
