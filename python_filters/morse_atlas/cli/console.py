"""Messages and progress bars in a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from morse_atlas.core.reporting import Messages, messages_to, progress_to


@contextmanager
def console() -> Iterator[Messages]:
    from tqdm import tqdm

    bars: dict[str, Any] = {}

    def close_bars() -> None:
        while bars:
            bars.popitem()[1].close()

    def advance(task: str, done: int, total: int) -> None:
        if task not in bars:
            close_bars()
            bars[task] = tqdm(desc=task, total=total, leave=False, disable=None, unit="")
        bars[task].update(done - bars[task].n)

    def show(text: str, is_warning: bool) -> None:
        tqdm.write(
            f"Warning: {text}" if is_warning else text, sys.stderr if is_warning else sys.stdout
        )

    messages = Messages(show)
    try:
        with messages_to(messages), progress_to(advance):
            yield messages
    finally:
        close_bars()
