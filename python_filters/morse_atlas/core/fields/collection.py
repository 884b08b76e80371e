"""A collection: a table of members, and the stacks of fields that they are windows into."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from morse_atlas.core.errors import AtlasError, size_text
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.means import Means
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.holes import as_array, holes_as_nan
from morse_atlas.core.members import MemberTable, Role
from morse_atlas.core.provenance import Provenance, fingerprint_of
from morse_atlas.core.reporting import progress
from morse_atlas.core.tables import Columns, beside, join_rows, numbered
from morse_atlas.core.threads import thread_count, threaded_map

MAX_MEMBERS = 10_000_000
MAX_SAMPLES = 2**28  # Of one field: 16,384 squared, or 645 cubed.
MAX_STACK_SAMPLES = 2**36  # Of one array: a million fields of 256 squared.

_MIN_SAMPLES_A_THREAD, _MAX_BATCH_SAMPLES = 2**17, 2**21
_BATCH_MEMBERS = 256

# Which field of which stack a member is cut from, and where. A flat one uses the last two axes.
WINDOW = np.dtype(
    [("stack", np.int32), ("index", np.int32), ("corner", np.int32, 3), ("size", np.int32, 3)]
)

Result = TypeVar("Result")


class Opening(NamedTuple):
    """What opens some stacks, the settings that it was given, and one stack's place among them.

    place: its first time, and its number among the stacks of that time. An array may lack a step.
    """

    open: Callable[[FieldSettings], Sequence["Stack"]]
    settings: FieldSettings
    place: tuple[Any, int]


class Stack(ABC):
    """Fields of one size, read or generated on demand.

    shape: (fields, height, width), or (volumes, depth, height, width). Row 0 is the lowest y, and
        NaN marks a hole.
    columns: what is known of the fields, as one value for all or one each.
    roles: those of its columns whose names do not tell their role.
    threadsafe: whether worker threads may call `read`.
    path: the file that it is read from, if any.
    geometries: where the fields lie, as one for all or one each; none for plain arrays.
    linked: other files that its values lie in.
    clock: if its Time is the data's own and no mere count, the CF units and calendar, or "".
    name, units, length_units: those of its values and of its coordinates, if they are known.
    is_resampled: its grid only samples a surface.
    downward: the levels that count downwards, as depth does.
    opening: how it was opened, if it can be opened again with other settings.
    """

    threadsafe = True
    path: Path | None = None
    linked: Sequence[Path] = ()
    geometries: Sequence[Geometry] = ()
    clock: tuple[str, str] | None = None
    name = units = length_units = ""
    is_resampled = False
    downward: Sequence[str] = ()
    opening: Opening | None = None

    def __init__(self, shape: Sequence[int], columns: Mapping[str, Any] | None = None) -> None:
        count, *space = self.shape = tuple(map(int, shape))
        check_member_count(count)
        size, least = size_text(space), len(space)
        if min(space) < least or math.prod(space) > MAX_SAMPLES:
            raise AtlasError(
                f"A field of {size} samples cannot be used: it must be at least"
                f" {size_text([least] * least)} and hold at most {MAX_SAMPLES:,} samples."
            )
        if math.prod(self.shape) > MAX_STACK_SAMPLES:
            raise AtlasError(
                f"{count:,} fields of {size} are over the limit of {MAX_STACK_SAMPLES:,} samples"
                " in one array. Use a part of them."
            )
        self.columns: Columns = {}
        self.roles: dict[str, Role] = {}
        self.describe(columns or {})

    def geometry(self, index: int) -> Geometry:
        """Return where one of the fields lies."""
        if not self.geometries:
            return Geometry.plain(*self.shape[1:])
        return self.geometries[index % len(self.geometries)]

    def describe(self, columns: Mapping[str, Any]) -> None:
        """Put columns before those that are there, which keep their values."""
        count = self.shape[0]
        self.columns = {
            name: np.full(1, value) if count == 1 else np.broadcast_to(value, count)
            for name, value in columns.items()
        } | self.columns

    def set_time(self, time: float, units: str = "") -> None:
        """Give all its fields one time, in the place of any that they have."""
        self.columns = {n: c for n, c in self.columns.items() if n not in ("Time", "Date")}
        self.describe({"Time": time})
        self.clock = units, ""

    @abstractmethod
    def read(self, indices: np.ndarray) -> np.ndarray:
        """Return the fields at these ascending indices, as (field, *space)."""


class StandIn(Stack):
    """Described as another stack is, without holding on to that one's values."""

    def __init__(self, other: Stack) -> None:
        self.shape, self.columns, self.roles = other.shape, dict(other.columns), dict(other.roles)
        self.geometries, self.clock, self.opening = other.geometries, other.clock, other.opening
        self.name, self.units, self.length_units = other.name, other.units, other.length_units
        self.is_resampled, self.downward = other.is_resampled, other.downward


def opened(
    open: Callable[[FieldSettings], Sequence[Stack]], settings: FieldSettings
) -> list[Stack]:
    """Return the stacks that a function opens, each of which then knows how it was opened."""
    stacks, seen = [*open(settings)], Counter[str]()
    for stack in stacks:
        seen[time := "".join(map(str, stack.columns.get("Time", "")[:1]))] += 1
        stack.opening = Opening(open, settings, (time, seen[time]))
    return stacks


class ArrayStack(Stack):
    def __init__(
        self, fields: np.ndarray, columns: Mapping[str, Any] | None = None, volumes: bool = False
    ) -> None:
        dimensions, axes = (3, "z, y, x") if volumes else (2, "y, x")
        if fields.ndim - dimensions not in (0, 1) or fields.dtype.kind not in "biuf":
            hint = " For volumes, set volumes." * (fields.ndim == 4 and not volumes)
            raise AtlasError(
                f"Fields must be real numbers shaped (member, {axes}) or ({axes});"
                f" got {fields.dtype} shaped {fields.shape}.{hint}"
            )
        self.fields = fields if fields.ndim > dimensions else fields[np.newaxis]
        super().__init__(self.fields.shape, columns)

    def read(self, indices: np.ndarray) -> np.ndarray:
        unbroken = indices[-1] - indices[0] + 1 == len(indices)
        rows = slice(indices[0], indices[-1] + 1) if unbroken else indices
        return holes_as_nan(self.fields[rows])


def arrays_in(fields: Any) -> Sequence[Any]:
    """Return the arrays of a list, or else the one given, perhaps as nested lists of numbers."""
    is_list = isinstance(fields, list | tuple)
    are_arrays = is_list and all(hasattr(part, "dims") or np.ndim(part) > 1 for part in fields)
    return fields if are_arrays else [fields]


def check_member_count(count: int) -> None:
    if count > MAX_MEMBERS:
        raise AtlasError(f"{count:,} members are over the limit of {MAX_MEMBERS:,}. Use fewer.")


def _sizes_of(stacks: Sequence[Stack]) -> np.ndarray:
    """Return the depth, height and width of each stack's fields."""
    if len({len(stack.shape) for stack in stacks}) > 1:
        raise AtlasError("Some members are volumes and others are flat. Give only one kind.")
    return np.array([(1, *stack.shape[1:])[-3:] for stack in stacks])


@dataclass(frozen=True)
class Collection:
    """The first result of the pipeline: members that are read in batches, as they are needed."""

    stacks: Sequence[Stack]
    windows: np.ndarray
    columns: MemberTable
    provenance: Provenance = field(default_factory=Provenance)
    subtracted: Means | None = None
    _recent: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def of(cls, stacks: Sequence[Stack]) -> "Collection":
        """Collect every field of these stacks, whole and in order."""
        counts = [stack.shape[0] for stack in stacks]
        if not sum(counts):
            raise AtlasError("There are no fields. Give at least one 2D field.")
        check_member_count(sum(counts))
        windows = np.zeros(sum(counts), WINDOW)
        windows["stack"] = np.repeat(np.arange(len(stacks)), counts)
        windows["index"] = np.concatenate([np.arange(count) for count in counts])
        windows["size"] = _sizes_of(stacks)[windows["stack"]]
        known = join_rows([stack.columns for stack in stacks], counts)
        roles = {name: role for stack in stacks for name, role in stack.roles.items()}
        return cls(stacks, windows, MemberTable(numbered(known, len(windows)), roles))

    @classmethod
    def from_arrays(cls, fields: Any, volumes: bool = False) -> "Collection":
        """Collect one array, or a list of fields that may differ in size. Labels are ignored."""
        if isinstance(fields, Collection):
            return fields
        parts = map(as_array, arrays_in(fields))
        return cls.of([ArrayStack(part, None, volumes) for part in parts])

    @classmethod
    def joined(cls, parts: Sequence["Collection"], column: str) -> "Collection":
        """Join collections and number them anew, with a column that makes each part a run."""
        counts = [len(part) for part in parts]
        windows = np.concatenate([part.windows for part in parts])
        stacks_before = np.cumsum([0] + [len(part.stacks) for part in parts[:-1]])
        windows["stack"] += np.repeat(stacks_before, counts).astype(np.int32)
        known = join_rows([part.columns for part in parts], counts)
        del known["MemberId"]
        columns = beside({column: np.repeat(np.arange(len(parts)), counts)}, known)
        stacks = [stack for part in parts for stack in part.stacks]
        _sizes_of(stacks)
        had = {name: role for part in parts for name, role in part.columns.roles.items()}
        roles = dict(zip(columns, ["run", *map(had.__getitem__, known)], strict=True))
        return cls(stacks, windows, MemberTable(numbered(columns, len(windows)), roles))

    def __len__(self) -> int:
        return len(self.windows)

    @property
    def dimensions(self) -> int:
        """This is 2 for flat fields, and 3 for volumes."""
        return len(self.stacks[0].shape) - 1

    @property
    def sizes(self) -> np.ndarray:
        """Return each member's shape."""
        return self.windows["size"][:, -self.dimensions :].astype(np.int64)

    @property
    def is_whole(self) -> bool:
        """Tell whether no member is a crop."""
        return np.array_equal(self.windows["size"], _sizes_of(self.stacks)[self.windows["stack"]])

    def boxes(self, rows: slice | np.ndarray) -> list[tuple[slice, ...]]:
        """Return where some members lie in their whole fields."""
        windows, count = self.windows[rows], self.dimensions
        starts, stops = windows["corner"].tolist(), (windows["corner"] + windows["size"]).tolist()
        return [tuple(map(slice, a, b))[-count:] for a, b in zip(starts, stops, strict=True)]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_recent": {}}

    def take(self, rows: np.ndarray) -> "Collection":
        """Return some members under their present ids, with only the stacks that they need."""
        windows = self.windows[rows].copy()
        needed, windows["stack"] = np.unique(windows["stack"], return_inverse=True)
        stacks = [self.stacks[number] for number in needed]
        return replace(self, stacks=stacks, windows=windows, columns=self.columns.take(rows))

    def uncropped(self) -> tuple["Collection", np.ndarray]:
        """Return the whole fields that the members are cut from, and each member's row there."""
        keys = self.windows["stack"].astype(np.int64) << 32 | self.windows["index"]
        _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
        whole = self.take(firsts)
        whole.windows["size"] = _sizes_of(whole.stacks)[whole.windows["stack"]]
        whole.windows["corner"] = 0
        return whole, rows

    def geometry(self, row: int) -> Geometry:
        """Return where a member lies in the world."""
        stack, index, _, size = self.windows[row].tolist()
        whole = self.stacks[stack].geometry(index)
        is_whole = math.prod(size.tolist()) == math.prod(self.stacks[stack].shape[1:])
        return whole if is_whole else whole.window(self.boxes(np.array([row]))[0])

    @property
    def fingerprint(self) -> str:
        """Return a hash of all the members' values, which are read for it."""
        from morse_atlas.core.fields.checksums import checksums_of

        batches = self.map(lambda _, fields: checksums_of(fields), "Reading fields")
        return fingerprint_of(np.concatenate([checksums for _, checksums in batches]))

    def wrapped(self, periodic: str) -> "Collection":
        """Make it periodic along the axes that the setting names. "auto" changes nothing."""
        if periodic == "auto":
            return self
        if "z" in periodic and self.dimensions == 2:
            raise AtlasError("Only volumes can be periodic in z. Set volumes, or leave z out.")
        stacks = [copy(stack) for stack in self.stacks]
        wraps = tuple(axis in periodic for axis in "zyx"[-self.dimensions :])
        for stack in stacks:
            grids = stack.geometries or [stack.geometry(0)]
            stack.geometries = [replace(geometry, periodic=wraps) for geometry in grids]
        return replace(self, stacks=stacks)

    def with_columns(self, columns: Columns) -> "Collection":
        return replace(self, columns=self.columns | columns)

    def field(self, row: int) -> np.ndarray:
        return self.read(slice(row, row + 1))[0]

    def read(self, batch: slice) -> np.ndarray:
        """Return the members of one of the `batches`, as (member, *space)."""
        windows, parts, done = self.windows[batch], [], 0
        size = tuple(windows["size"][0, -self.dimensions :].tolist())
        for group in np.split(windows, np.flatnonzero(np.diff(windows["stack"])) + 1):
            own = slice(done, done := done + len(group))
            indices, places = group["index"], np.zeros(1, int)
            if len(group) > 1:
                indices, places = np.unique(indices, return_inverse=True)
            fields = self._whole_fields(int(group["stack"][0]), indices)
            if fields.shape[1:] != size:
                boxes = self.boxes(np.array(range(len(self))[batch][own]))
                fields = np.stack([fields[k][box] for k, box in zip(places, boxes, strict=True)])
            elif not np.array_equal(places, np.arange(len(fields))):
                fields = fields[places]
            parts.append(fields)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _whole_fields(self, stack: int, indices: np.ndarray) -> np.ndarray:
        # The crops of one field may span many batches, which must not each read it again.
        key = stack, indices.tolist()
        recent_key, fields = self._recent.get("read", (None, None))
        if key != recent_key:
            fields = self.stacks[stack].read(indices)
            self._recent["read"] = key, fields
        return fields

    def batches(self) -> Iterator[slice]:
        """Yield runs of members on like grids, few enough to be read with their whole fields.

        Grids are alike if they agree in size, in periodicity and, where it is uneven, in spacing.
        """
        sizes = _sizes_of(self.stacks).prod(axis=1)
        grids = [stack.geometry(0) for stack in self.stacks]
        numbers: dict[tuple[Any, ...], int] = {}
        kinds = np.array([numbers.setdefault(grid.kind, len(numbers)) for grid in grids])
        is_even = np.array([grid.is_even for grid in grids])
        # Batches start large, or threads queue for the interpreter. They shrink towards the end,
        # so that all threads finish together.
        samples = self.sizes.prod(axis=1)
        left, threads = np.cumsum(samples[::-1])[::-1], thread_count()
        least = min(_MIN_SAMPLES_A_THREAD * threads, _MAX_BATCH_SAMPLES // 4)
        start, is_mid_field = 0, False
        while start < len(self):
            most = min(max(left[start] // (2 * threads), least), _MAX_BATCH_SAMPLES)
            ahead = self.windows[start : start + _BATCH_MEMBERS]
            alike = (ahead["size"] == ahead["size"][0]).all(axis=1)
            alike &= kinds[ahead["stack"]] == kinds[ahead["stack"][0]]
            if not is_even[ahead["stack"][0]]:
                alike &= (ahead["corner"] == ahead["corner"][0]).all(axis=1)
            new_field = np.diff(ahead["stack"], prepend=ahead["stack"][0]) != 0
            new_field |= np.diff(ahead["index"], prepend=ahead["index"][0]) != 0
            read = np.cumsum(new_field * sizes[ahead["stack"]]) + sizes[ahead["stack"][0]]
            kept = np.cumsum(samples[start : start + _BATCH_MEMBERS])
            fits = alike & (kept <= most) & (~new_field | (read <= most))
            length = max(int(np.logical_and.accumulate(fits).sum()), 1)
            # A field whose crops span batches has those to itself, so that it is read once.
            firsts, end = np.flatnonzero(new_field[:length]), start + length
            keys = self.windows[["stack", "index"]][end - 1 : end + 1].tolist()
            is_cut = len(keys) == 2 and keys[0] == keys[1]
            if len(firsts) and (is_mid_field or is_cut):
                length, is_cut = int(firsts[0 if is_mid_field else -1]), False
            is_mid_field = is_cut
            yield slice(start, start + length)
            start += length

    def map(
        self, function: Callable[[slice, np.ndarray], Result], task: str
    ) -> Iterator[tuple[slice, Result]]:
        """Apply a function to each batch, as its rows and its fields, on all cores."""
        read_in_threads = all(stack.threadsafe for stack in self.stacks)

        def work(item: tuple[slice, np.ndarray | None]) -> tuple[slice, Result]:
            batch, fields = item
            return batch, function(batch, self.read(batch) if fields is None else fields)

        items = ((batch, None if read_in_threads else self.read(batch)) for batch in self.batches())
        progress(task, 0, len(self))
        for batch, result in threaded_map(work, items):
            progress(task, batch.stop, len(self))
            yield batch, result
