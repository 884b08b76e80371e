"""The member table: a row for each member, and a declared role for each column."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from morse_atlas.core.tables import Columns, beside, take_rows

Role = Literal["identity", "time", "place", "label", "measure"]

# These names mean the same wherever they come from. Any other column is a label, unless the step
# that adds it declares another role.
_STANDARD: dict[Role, tuple[str, ...]] = {
    "identity": ("MemberId", "File", "BlockName", "Field", "Base", "Variant"),
    "time": ("Time", "Date"),
    "place": ("Source", "Run", "Block", "Channel", "Slice", "Crop", "CropX", "CropY"),
}
_STANDARD_ROLES = {name: role for role, names in _STANDARD.items() for name in names}


class MemberTable(Columns):
    """A dictionary of equally long arrays that knows what each column is for.

    identity: names a member. time: when it is. place: where it is; the members of one place are
    a time series. label: the user's own. measure: computed from the member.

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
        return {n: self._declared.get(n) or _STANDARD_ROLES.get(n, "label") for n in self}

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
