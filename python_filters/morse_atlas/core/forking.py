"""Long calls into libraries that hold the interpreter and report no progress."""

import gc
import math
import os
import signal
import time
import warnings
from collections.abc import Callable
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import NoReturn, TypeVar

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import is_watched, progress, progress_to
from morse_atlas.core.threads import one_blas_thread

Result = TypeVar("Result")
Meanwhile = Callable[[], object] | None
_SECONDS_A_TICK, _TICKS = 0.2, 1000


def with_estimated_progress(
    work: Callable[[], Result], task: str, usual_seconds: float, meanwhile: Meanwhile = None
) -> Result:
    """Where a bar is shown, the work is done in a fork, so that the bar moves and Ctrl-C ends it.

    It must import nothing and take no lock, since a fork has none of the other threads.
    meanwhile: other work to start on, if this process would only wait.
    """
    if not (is_watched() and hasattr(os, "fork")):
        return work()
    receiving, sending = Pipe(duplex=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # About those threads.
        if not (child := os.fork()):  # multiprocessing would refuse inside one of its own workers.
            receiving.close()
            _answer(work, sending)
    try:
        sending.close()
        start = time.monotonic()
        if meanwhile:
            with one_blas_thread(), progress_to(None):
                meanwhile()
        while not receiving.poll(_SECONDS_A_TICK):
            share = math.tanh(1.5 * (time.monotonic() - start) / usual_seconds)
            progress(task, int(share * _TICKS), _TICKS)
        if isinstance(result := receiving.recv(), Exception):
            raise result
        return result
    except EOFError as error:
        raise AtlasError(f"{task} was ended from outside. Memory may have run out.") from error
    finally:
        receiving.close()
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _answer(work: Callable[[], object], sending: Connection) -> NoReturn:
    try:
        gc.disable()  # The parent's windows and files are not the child's to close.
        sending.send(work())
    except Exception as error:
        sending.send(error)
    finally:
        os._exit(0)
