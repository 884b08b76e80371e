"""Work spread over threads. Kernels release the GIL; ParaView cannot spawn processes."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from morse_atlas.core.reporting import log, muted

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """The cores that this process may use, or OMP_NUM_THREADS, which torch and BLAS obey too."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdigit() and int(asked) > 0:
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_thread_pools = cache(ThreadpoolController)  # It takes milliseconds to find them.


def one_blas_thread() -> AbstractContextManager[Any]:
    """For work that keeps the cores busy by itself. BLAS's threads would wait for each other."""
    return _thread_pools().limit(limits=1, user_api="blas")


_is_told: dict[str, bool] = {}


def tell_of_wait(message: str = "") -> None:
    """Once in a process. Only the main thread may speak to a GUI, so others leave it a note."""
    if message:
        _is_told.setdefault(message, False)
    if threading.current_thread() is threading.main_thread():
        for untold in [text for text, is_told in [*_is_told.items()] if not is_told]:
            _is_told[untold] = True
            with muted(False):
                log.info(untold, extra={"is_kept": False})


def _awaited(future: Future[Result]) -> Result:
    while not future.done() and wait([future], timeout=0.5).not_done:
        tell_of_wait()
    return future.result()


def threaded_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` on all cores, in order, drawing only a few items ahead so that memory stays flat."""
    threads = thread_count()
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield _awaited(pending.popleft())
        while pending:
            yield _awaited(pending.popleft())


@contextmanager
def running_ahead(items: Generator[Item, None, None], most: int) -> Iterator[Iterator[Item]]:
    """The same items, made from now on in a thread of their own, up to `most` before their use."""
    pool = ThreadPoolExecutor(1)
    pending = deque(pool.submit(next, items, None) for _ in range(most))

    def results() -> Iterator[Item]:
        while (item := _awaited(pending.popleft())) is not None:
            pending.append(pool.submit(next, items, None))
            yield item

    try:
        yield results()
    finally:
        for future in pending:
            future.cancel()
        pool.submit(items.close)
        pool.shutdown()
