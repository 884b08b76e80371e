"""Report what was found (ParaView, TTK, torch, GPU) and how to mend what was not."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

from morse_atlas.cli.launch import plugin_environment, program
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.survey import MARK, survey
from morse_atlas.core.version import __version__

_PROBE_SECONDS = 120


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def run(arguments: argparse.Namespace) -> int:
    from morse_atlas.core.cache import cache_folder

    print(f"Morse Atlas {__version__}")
    findings = _show("This Python", survey())
    try:
        findings += _show("ParaView", _ask_paraview())
    except AtlasError as error:
        _show("ParaView", [("ParaView", "absent", f"{error} The command line works without it.")])
    print(f"\nThe cache is {cache_folder()}; it is safe to delete.")
    return int(any(state == "MISSING" for _, state, _ in findings))


def _show(heading: str, findings: list[Any]) -> list[Any]:
    print(f"\n{heading}")
    for name, state, detail in findings:
        print(f"  {state:8}{name}: {detail}")
    return findings


def _ask_paraview() -> list[Any]:
    probe = Path(__file__).parents[1] / "plugin" / "probe.py"
    command = [program("pvpython"), str(probe)]
    answer = subprocess.run(
        command,
        env=plugin_environment(),
        capture_output=True,
        text=True,
        timeout=_PROBE_SECONDS,
        check=False,
    )
    for line in answer.stdout.splitlines():
        if line.startswith(MARK):
            return json.loads(line.removeprefix(MARK))
    complaint = (answer.stderr.strip().splitlines() or ["no message"])[-1]
    return [
        (
            "plugin",
            "MISSING",
            f"It does not load in {command[0]} ({complaint}). It needs Python 3.10.",
        )
    ]
