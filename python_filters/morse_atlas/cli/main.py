"""The morse-atlas command.

A command is a module whose docstring is its help, with `configure(parser)` and `run(arguments)`.
It imports the core inside `run`, so that --help answers at once. Those of analyses are made from
their declarations.
"""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from morse_atlas.cli.analyses import AnalysisCommand
from morse_atlas.cli.console import console
from morse_atlas.core.errors import one_line
from morse_atlas.core.registry import ANALYSES
from morse_atlas.core.version import __version__

_OTHER_COMMANDS = "plot", "report", "train", "open", "install", "doctor"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="morse-atlas",
        description="Maps of many Morse complexes, and the shape of noisy point clouds.",
    )
    parser.add_argument("--version", action="version", version=f"Morse Atlas {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    modules: dict[str, Any] = {"embed": import_module(f"{__package__}.embed")}
    modules |= {analysis.command: AnalysisCommand(analysis) for analysis in ANALYSES.values()}
    modules |= {name: import_module(f"{__package__}.{name}") for name in _OTHER_COMMANDS}
    for name, module in modules.items():
        text = module.__doc__ or ""
        command = commands.add_parser(name, help=text.splitlines()[0], description=text)
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        with console() as messages:
            arguments.messages = messages.seen
            return arguments.run(arguments) or 0
    except KeyboardInterrupt:
        print("morse-atlas: Interrupted.", file=sys.stderr)
        return 130
    except Exception as error:
        if os.environ.get("MORSE_ATLAS_TRACEBACK"):
            raise
        print(f"morse-atlas: {one_line(error)}", file=sys.stderr)
        return 1


def as_process() -> NoReturn:
    # The libraries' objects live to the end. Searching them for garbage slows a short run.
    gc.set_threshold(100_000)
    # The threads that draw need the interpreter briefly but often, also while libraries load.
    sys.setswitchinterval(0.0005)
    status = main()
    gc.freeze()
    sys.exit(status)
