"""The member table: a row for each member, and a declared role for each column."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from morse_atlas.core.tables import Columns, beside, take_rows

Role = Literal["identity", "run", "time", "level", "channel", "crop", "label", "measure"]

WITHIN_A_RUN: tuple[Role, ...] = ("level", "channel", "crop")
PLACE: tuple[Role, ...] = ("run", *WITHIN_A_RUN)  # The members of one place are a time series.

# These names mean the same wherever they come from. Any other column is a label, unless the step
# that adds it declares another role.
_STANDARD: dict[Role, tuple[str, ...]] = {
    "identity": ("MemberId", "File", "BlockName", "Field", "Variant"),
    "run": ("Source", "Run", "Block", "Base"),
    "time": ("Time", "Date"),
    "level": ("Slice",),
    "channel": ("Channel",),
    "crop": ("Crop", "CropX", "CropY", "CropZ"),
}
STANDARD_ROLES = {name: role for role, names in _STANDARD.items() for name in names}


def with_independent_members(roles: Mapping[str, Role]) -> dict[str, Role]:
    """Fields that belong to no series are each a run with their crops, whatever their Source."""
    if {"time", "level", "channel"} & {*roles.values()}:
        return dict(roles)
    settled = {name: "label" if name == "Source" else role for name, role in roles.items()}
    if "Field" in settled and "run" not in settled.values():
        settled["Field"] = "run"
    return settled


class MemberTable(Columns):
    """A dictionary of equally long arrays that knows what each column is for.

    identity: names a member. run: the members that agree in all such columns are one run, and
    runs are independent. time: when it is. level, channel, crop: the part of its run that it is;
    any further axis within a file is a level. label: the user's own. measure: computed.

    Members with no run, time, level, channel or crop are each independent. Otherwise those
    without a run column are all one run.

    >>> table = MemberTable({"MemberId": np.arange(2), "kind": np.array(["a", "b"])})
    >>> table.with_measures({"Cells": np.array([3, 5])}).roles
    {'MemberId': 'identity', 'kind': 'label', 'Cells': 'measure'}
    """

    def __init__(
        self,
        columns: Mapping[str, np.ndarray] | None = None,
        roles: Mapping[str, Role] | None = None,
    ) -> None:
        super().__init__(columns or {})
        inherited = columns._declared if isinstance(columns, MemberTable) else {}
        self._declared: dict[str, Role] = {**inherited, **(roles or {})}

    @property
    def roles(self) -> dict[str, Role]:
        return {n: self._declared.get(n) or STANDARD_ROLES.get(n, "label") for n in self}

    def named(self, *roles: Role) -> list[str]:
        """The names of the columns that have one of these roles, in the table's order."""
        return [name for name, role in self.roles.items() if role in roles]

    def take(self, rows: np.ndarray | slice) -> "MemberTable":
        return MemberTable(take_rows(self, rows), self._declared)

    def without(self, *names: str) -> "MemberTable":
        return MemberTable({n: self[n] for n in self if n not in names}, self._declared)

    def with_measures(self, measures: Mapping[str, np.ndarray]) -> "MemberTable":
        """Add computed columns. A label that has such a name gets an underscore after it."""
        kept = self.without(*(name for name in self.named("measure") if name in measures))
        renamed = beside({}, kept, reserved=[*measures])
        roles = dict(zip(renamed, kept.roles.values(), strict=True))
        return MemberTable(renamed | dict(measures), roles | dict.fromkeys(measures, "measure"))

    def __or__(self, other: Any) -> "MemberTable":  # type: ignore[override]
        declared = other._declared if isinstance(other, MemberTable) else {}
        return MemberTable({**self, **other}, self._declared | declared)
