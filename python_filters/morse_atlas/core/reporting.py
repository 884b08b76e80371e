"""How the core tells an interface what it is doing.

`log.info` reports an automatic choice and `log.warning` something that the user should check.
Each interface decides how these and the progress are shown.
"""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger("morse_atlas")

ProgressListener = Callable[[str, int, int], None]

_listener: ContextVar[ProgressListener | None] = ContextVar("progress", default=None)
_is_muted = ContextVar("muted", default=False)
log.addFilter(lambda _: not _is_muted.get())


def progress(task: str, done: int, total: int) -> None:
    """Report how far a task is. Calls from worker threads reach nobody, as a GUI requires."""
    if listener := _listener.get():
        listener(task, done, total)


@contextmanager
def progress_to(listener: ProgressListener | None) -> Iterator[None]:
    """Send progress to a listener, or with None, silence an inner step."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def messages_to(handler: logging.Handler) -> Iterator[None]:
    """Send choices and warnings to this handler alone."""
    before = log.handlers, log.level, log.propagate
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    try:
        with muted(False):
            yield
    finally:
        log.handlers, level, log.propagate = before
        log.setLevel(level)


@contextmanager
def library_warnings_as_ours() -> Iterator[None]:
    """ParaView takes whatever Python prints to stderr for an error."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # They are for a library's developers.
        warnings.showwarning = lambda message, *_, **__: log.warning(" ".join(str(message).split()))
        yield


@contextmanager
def muted(is_muted: bool = True) -> Iterator[None]:
    """For work that this thread does a second time, whose messages were shown at the first."""
    token = _is_muted.set(is_muted)
    try:
        yield
    finally:
        _is_muted.reset(token)


@contextmanager
def filtered_by(passes: Callable[[logging.LogRecord], bool]) -> Iterator[None]:
    """Show messages to a function that may change or drop them, before the earlier such ones."""
    log.filters.insert(1, passes)  # What is muted does not reach it.
    try:
        yield
    finally:
        log.removeFilter(passes)


@contextmanager
def recorded() -> Iterator[list[str]]:
    """The choices and warnings reported meanwhile, which are shown or not just as before."""
    messages, level, shown_from = Messages(lambda *_: None), log.level, log.getEffectiveLevel()

    def keep(record: logging.LogRecord) -> bool:
        messages.emit(record)
        return record.levelno >= shown_from

    log.setLevel(min(shown_from, logging.INFO))
    try:
        with filtered_by(keep):
            yield messages.seen
    finally:
        log.setLevel(level)


class Messages(logging.Handler):
    """Shows each distinct message once, and keeps them for the record of a run."""

    def __init__(self, show: Callable[[str, bool], None]) -> None:
        super().__init__()
        self._show = show
        self.seen: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self.seen:
            self.seen += [text] * getattr(record, "is_kept", True)
            self._show(text, record.levelno >= logging.WARNING)
