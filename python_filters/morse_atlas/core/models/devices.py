"""Where a network runs, in which precision, and how batches reach it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.models.settings import DeviceName
from morse_atlas.core.reporting import log, progress
from morse_atlas.core.threads import thread_count, threaded_map

# TorchScript turns torch.OutOfMemoryError into a plain RuntimeError. cuDNN, cuBLAS and cuFFT
# allocate for themselves, and have their own words for it when they cannot start or find room.
_OUT_OF_MEMORY = re.compile(
    "out of memory|DefaultCPUAllocator|ALLOC(ATION)?_FAILED"
    "|CU(DNN|BLAS|FFT)_(STATUS_)?(NOT_INITIALIZED|INTERNAL_ERROR)"
    "|[Uu]nable to find (an engine|a valid cuDNN algorithm)"
)

# From a batch to one or more tensors, each with a row for each of its rows.
BatchFunction = Callable[[Tensor], Sequence[Tensor]]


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


def training_precision(device: torch.device, dimensions: int = 2) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    elif dimensions > 2:  # oneDNN's bfloat16 gradients are garbage for grids of one or two layers.
        native = False
    else:  # torch has no public test for this.
        native = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if native else torch.float32


def computing_in(precision: torch.dtype, device: torch.device) -> torch.autocast:
    mixed = precision != torch.float32
    return torch.autocast(device.type, precision if mixed else None, enabled=mixed)


@contextmanager
def without_tf32() -> Iterator[None]:
    """Full float32 on a GPU. TF32, which cuDNN uses unasked, rounds as float16 does."""
    backends = torch.backends
    # From torch 2.9 on, the older switches raise an error once the program has used the newer.
    if hasattr(backends.cudnn, "conv"):
        switches, name, off = (backends.cudnn.conv, backends.cuda.matmul), "fp32_precision", "ieee"
    else:
        switches, name, off = (backends.cudnn, backends.cuda.matmul), "allow_tf32", False  # type: ignore[assignment]
    before = [getattr(switch, name) for switch in switches]
    try:
        for switch in switches:
            setattr(switch, name, off)
        yield
    finally:
        for switch, value in zip(switches, before, strict=True):
            setattr(switch, name, value)


def good_batch_size(device: torch.device, pixels: int) -> int:
    """Enough images to fill a GPU, or on a CPU so few that their features stay in the cache."""
    return max(2 ** (23 if device.type == "cuda" else 17) // pixels, 1)


def resident(stacks: Sequence[np.ndarray], device: torch.device) -> list[Tensor]:
    """Training data on the device, unless it would take over half of a GPU's free memory."""
    tensors = [*map(_as_tensor, stacks)]
    size = sum(stack.nbytes for stack in stacks)
    if device.type == "cuda" and size > torch.cuda.mem_get_info()[0] / 2:
        log.info("The images stay in the computer's memory, as the GPU has too little.")
        return tensors
    return [tensor.to(device) for tensor in tensors]


def is_out_of_memory(error: Exception) -> bool:
    return bool(_OUT_OF_MEMORY.search(str(error)))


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
    error.__traceback__ = None  # Its frames hold the tensors of the batch that failed.
    torch.cuda.empty_cache()
    return batch_size // 2


def map_batches(
    function: BatchFunction, rows: np.ndarray, device: torch.device, batch_size: int, task: str
) -> list[np.ndarray]:
    """A function's results for at least one row, in float32 batches that fit in memory.

    The function may be called from several threads at once.
    """

    @torch.no_grad()
    def computed(batch: Tensor) -> Sequence[Tensor]:
        return function(batch.float())

    results: list[np.ndarray] = []
    done, batch_size = 0, min(batch_size, len(rows))
    while done < len(rows):
        starts = range(done, len(rows), batch_size)
        batches = (_as_tensor(rows[start : start + batch_size]) for start in starts)
        try:
            with _mapping_on(device, len(starts)) as each:
                for parts in each(computed, batches):
                    results = results or [_room_for(part, len(rows)) for part in parts]
                    for result, part in zip(results, parts, strict=True):
                        torch.from_numpy(result[done : done + len(part)]).copy_(part)
                    done += len(parts[0])
                    progress(task, done, len(rows))
        except RuntimeError as error:
            batch_size = halved(batch_size, error)
    return results


def _as_tensor(batch: np.ndarray) -> Tensor:
    """Bytes stay bytes until they are on the device. torch takes no read-only or reversed array."""
    kind = batch.dtype if batch.itemsize == 1 else np.dtype(np.float32)
    return torch.from_numpy(np.require(batch, kind, ["C", "W"]).ravel()).view(batch.shape)


def _room_for(part: Tensor, count: int) -> np.ndarray:
    return np.empty((count, *part.shape[1:]), np.float32)


@contextmanager
def _mapping_on(device: torch.device, batch_count: int) -> Iterator[Callable[..., Iterator]]:
    """A `map` that keeps the device busy."""
    if device.type == "cuda":
        # A copy on all cores would wait for any core that another program is using.
        with without_tf32(), _torch_threads(max(thread_count() // 2, 1)):
            yield _overlapped_map
    elif batch_count < thread_count():
        yield map
    else:  # Each core gets its own batch, as cores that share one wait at every layer.
        with _torch_threads(1):
            yield threaded_map


@contextmanager
def _torch_threads(most: int) -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(min(threads, most))
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def _overlapped_map(function: BatchFunction, batches: Iterable[Tensor]) -> Iterator[list[Tensor]]:
    """While the GPU computes one batch, the next travels to it and the last is put away."""
    copying, computing = torch.cuda.Stream(), torch.cuda.current_stream()
    pending: list[tuple[torch.cuda.Event, list[Tensor]]] = []

    def arrived() -> list[Tensor]:
        event, parts = pending.pop(0)
        event.synchronize()
        return parts

    for batch in batches:
        with torch.cuda.stream(copying):
            sent = batch.pin_memory().to("cuda", non_blocking=True)
        computing.wait_stream(copying)
        sent.record_stream(computing)
        parts = [
            part.to("cpu", non_blocking=True) for part in function(sent)
        ]  # Into pinned memory.
        pending.append((computing.record_event(), parts))
        if len(pending) > 1:
            yield arrived()
    while pending:
        yield arrived()
