"""Where a network runs, in which precision, and how batches reach it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.models.settings import DeviceName
from morse_atlas.core.reporting import log, progress
from morse_atlas.core.threads import thread_count, threaded_map


def choose_device(name: DeviceName) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    if torch.cuda.is_available():
        if name == "auto":
            log.info("Device: cuda (%s).", torch.cuda.get_device_name())
        return torch.device("cuda")
    cause = "no CUDA GPU was found" if torch.version.cuda else "this torch is built without CUDA"
    if name == "cuda":
        raise AtlasError(f"Device cuda was asked for, but {cause}. Choose cpu or auto.")
    log.info("Device: cpu, as %s.", cause)
    return torch.device("cpu")


def fast_precision(device: torch.device) -> torch.dtype:
    """The 16-bit type that this device computes in hardware; float32 if there is none."""
    if device.type == "cuda":
        return torch.float16
    # torch has no public test for this, and emulated bfloat16 is many times slower than float32.
    native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if native else torch.float32


def computing_in(precision: torch.dtype, device: torch.device) -> torch.autocast:
    mixed = precision != torch.float32
    return torch.autocast(device.type, precision if mixed else None, enabled=mixed)


def good_batch_size(device: torch.device, pixels: int) -> int:
    """Enough images to fill a GPU, or on a CPU so few that their features stay in the cache."""
    return max(2 ** (22 if device.type == "cuda" else 18) // pixels, 1)


def sent(batches: Iterable[np.ndarray], device: torch.device) -> Iterator[Tensor]:
    """Batches as float32 on the device. On a GPU, each travels while the one before is in use."""
    # A copy, because torch takes neither read-only nor reversed arrays.
    tensors = (torch.from_numpy(batch.copy()) for batch in batches)
    for tensor in _prefetched(tensors, device) if device.type == "cuda" else tensors:
        yield tensor.float()


def _prefetched(tensors: Iterator[Tensor], device: torch.device) -> Iterator[Tensor]:
    copying, computing = torch.cuda.Stream(device), torch.cuda.current_stream(device)
    arrived = None
    for tensor in tensors:
        with torch.cuda.stream(copying):
            travelling = tensor.pin_memory().to(device, non_blocking=True)
        if arrived is not None:
            yield arrived
        computing.wait_stream(copying)
        travelling.record_stream(computing)
        arrived = travelling
    if arrived is not None:
        yield arrived


def is_out_of_memory(error: Exception) -> bool:
    # TorchScript turns torch.OutOfMemoryError into a plain RuntimeError.
    return "out of memory" in str(error) or "DefaultCPUAllocator" in str(error)


def halved(batch_size: int, error: RuntimeError, least: int = 1) -> int:
    """The batch size to try after an error. Any error but a lack of memory is raised again."""
    if not is_out_of_memory(error):
        raise error
    if batch_size // 2 < least:
        raise AtlasError(
            "Memory ran out even with the smallest batch. Lower the resolution, or use a smaller"
            " model or another device."
        ) from error
    log.info("Memory ran out; going on with batches of %d.", batch_size // 2)
    return batch_size // 2


@contextmanager
def _side_by_side(wanted: bool) -> Iterator[Callable[..., Iterator[np.ndarray]]]:
    """A `map` that gives each core its own batch, as cores that share one wait at every layer."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1 if wanted else threads)
    try:
        yield threaded_map if wanted else map
    finally:
        torch.set_num_threads(threads)


def map_batches(
    function: Callable[[Tensor], Tensor],
    rows: np.ndarray,
    device: torch.device,
    batch_size: int,
    task: str,
) -> np.ndarray:
    """A function's float32 result for at least one row, in batches that fit in memory.

    The function may be called from several threads at once.
    """

    @torch.no_grad()
    def computed(batch: Tensor) -> np.ndarray:
        return function(batch).float().cpu().numpy()

    results = np.empty(0, np.float32)
    done = 0
    batch_size = min(batch_size, len(rows))
    while done < len(rows):
        batches = [rows[start : start + batch_size] for start in range(done, len(rows), batch_size)]
        try:
            with _side_by_side(device.type == "cpu" and len(batches) >= thread_count()) as each:
                for result in each(computed, sent(batches, device)):
                    if done == 0:
                        results = np.empty((len(rows), *result.shape[1:]), np.float32)
                    results[done : done + len(result)] = result
                    done += len(result)
                    progress(task, done, len(rows))
        except RuntimeError as error:
            batch_size = halved(batch_size, error)
    return results
