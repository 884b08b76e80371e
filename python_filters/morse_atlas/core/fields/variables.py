"""From the arrays of a file or data set to the one scalar field that the user means."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.fields.collection import Stack, holes_as_nan
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.reporting import log

_LUMA_PER_MILLE = np.array([299, 587, 114])


@dataclass(frozen=True)
class Variable:
    """One named array, not yet read.

    read: the fields at ascending indices, in any shape that folds to (field, y, x, component).
    axes: the coordinates of rows and of columns, if known. Descending ones get flipped.
    is_picture: its components are colours.
    is_usual: files of this layout are known to hold their field here.
    remark: how it was converted, told to the user if it is chosen.
    """

    shape: tuple[int, int, int]
    read: Callable[[np.ndarray], np.ndarray]
    components: int = 1
    axes: tuple[np.ndarray, np.ndarray] | None = None
    columns: Mapping[str, Any] = field(default_factory=dict)
    is_picture: bool = False
    is_usual: bool = False
    threadsafe: bool = True
    remark: str = ""


Variables = dict[str, Variable]


class VariableStack(Stack):
    """The quantity that the settings ask for, computed as the fields are read."""

    def __init__(self, variables: Variables, settings: FieldSettings, preferred: str = "") -> None:
        names = _choose(variables, settings, preferred)
        self.parts = [variables[name] for name in names]
        first, self.quantity = self.parts[0], settings.quantity
        self.threadsafe = first.threadsafe
        if any(part.shape != first.shape for part in self.parts):
            raise AtlasError(f"{listing(names)} differ in size, so they are not one flow.")
        components = sum(part.components for part in self.parts)
        if self.quantity == "vorticity" and components not in (2, 3):
            raise AtlasError(f"Vorticity needs a vector, or array_y too; {names[0]!r} is not one.")
        if self.quantity == "scalar" and components > 1:
            self.quantity = "scalar" if first.is_picture else "magnitude"
            taken = "brightness" if first.is_picture else "magnitude"
            log.info(f"{names[0]!r} has {components} components; its {taken} is used.")
        if first.remark:
            log.info(first.remark)
        if first.axes and any(map(_is_uneven, first.axes)):
            log.info("The grid's spacing is uneven; arcs are drawn with its samples evenly spaced.")
        sliced = first.shape[0] > 1 and not first.columns
        super().__init__(
            first.shape, {"Slice": np.arange(first.shape[0])} if sliced else first.columns
        )

    def read(self, indices: np.ndarray) -> np.ndarray:
        shape = len(indices), *self.shape[1:], -1
        parts = [holes_as_nan(part.read(indices)).reshape(shape) for part in self.parts]
        values = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)
        y, x = self.parts[0].axes or (np.arange(shape[1]), np.arange(shape[2]))
        if self.quantity == "vorticity":
            u, v = (values[..., k].astype(np.float64) for k in (0, 1))
            fields = np.abs(np.gradient(v, x, axis=2) - np.gradient(u, y, axis=1))
        elif self.quantity == "magnitude":
            fields = np.linalg.norm(values.astype(np.float64), axis=-1)
        elif values.shape[-1] >= 3:
            fields = values[..., :3] @ _LUMA_PER_MILLE / 1000  # Grey stays exactly itself.
        else:
            fields = values[..., 0]
        return fields[:, :: -1 if y[0] > y[-1] else 1, :: -1 if x[0] > x[-1] else 1]


def _is_uneven(axis: np.ndarray) -> bool:
    steps = np.diff(axis.astype(np.float64))
    return len(steps) > 1 and np.ptp(steps) > 0.01 * np.abs(steps).max()


def _is_helper(name: str) -> bool:
    return name.endswith("_Order") or name.startswith(("ttk", "vtk"))


def _choose(variables: Variables, settings: FieldSettings, preferred: str) -> list[str]:
    if not variables:
        raise AtlasError("It holds no numeric array on a 2D or 3D grid.")
    if settings.array:
        named = [name.lstrip("/") for name in (settings.array, settings.array_y) if name]
        for name in set(named) - variables.keys():
            raise AtlasError(
                f"There is no array {name!r}. Set array to one of {listing(variables)}."
            )
        return named
    candidates = [name for name in variables if not _is_helper(name)]
    if settings.quantity != "scalar":
        for pair in (["u", "v"], ["U", "V"]):
            if set(pair) <= variables.keys():
                return pair
        candidates = [name for name in candidates if variables[name].components > 1] or candidates
    candidates = [name for name in candidates if variables[name].is_usual] or candidates
    if len(candidates) == 1:
        return candidates
    if preferred in candidates:
        log.info(f"Of the arrays {listing(candidates)}, {preferred!r} is used.")
        return [preferred]
    raise AtlasError(
        f"Which array is the field? Set array to one of {listing(candidates or variables)}."
    )


def slices_as_time(
    columns: dict[str, np.ndarray], settings: FieldSettings
) -> dict[str, np.ndarray]:
    """The Time column that the settings ask for, if any."""
    wanted = settings.slices_are_time and "Time" not in columns
    return {"Time": columns.get("Slice", columns["MemberId"])} if wanted else {}
