"""Timing, peak memory and tables."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

Result = TypeVar("Result")


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The best wall-clock seconds of some runs, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


class Process(NamedTuple):
    seconds: float
    peak_megabytes: float
    output: str


def measured(*command: Any, **environment: str) -> Process:
    """A whole process, start-up included."""
    with tempfile.TemporaryFile("w+") as output, tempfile.NamedTemporaryFile("r") as peak:
        # A small process in between, since a child's peak starts at its parent's size.
        watch = (
            "import resource, subprocess, sys, time; start = time.perf_counter();"
            "status = subprocess.call(sys.argv[2:]); seconds = time.perf_counter() - start;"
            "peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024;"
            "open(sys.argv[1], 'w').write(f'{seconds} {peak}'); sys.exit(status)"
        )
        watched = [sys.executable, "-c", watch, peak.name, *map(str, command)]
        status = subprocess.call(
            watched, stdout=output, stderr=output, env=os.environ | environment
        )
        output.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{output.read()}")
        seconds, megabytes = map(float, peak.read().split())
        return Process(seconds, megabytes, output.read())


def real_data() -> Path | None:
    folder = os.environ.get("MORSE_ATLAS_DATA")
    if not folder:
        print("Real data is left out: MORSE_ATLAS_DATA is not set.\n")
    return Path(folder).absolute() if folder else None


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Rows are printed as they come."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)
    print()


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
