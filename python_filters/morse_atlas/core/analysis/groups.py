"""Groups of members, such as runs or volumes, as one point each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from morse_atlas.core.analysis.clusters import cluster_measures, typical_members
from morse_atlas.core.analysis.distances import distances_between, silhouettes
from morse_atlas.core.analysis.matching import Matching, matching_of
from morse_atlas.core.analysis.settings import GroupSettings
from morse_atlas.core.analysis.sides import has_value, is_usable
from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.maps.scaling import principal_coordinates
from morse_atlas.core.members import PLACE, MemberTable
from morse_atlas.core.models.latents import Latents, shows_only_noise
from morse_atlas.core.names import listed
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.reporting import log
from morse_atlas.core.results import Result
from morse_atlas.core.tables import Columns, beside, column_named, is_text, rows_with
from morse_atlas.core.time.series import numbers_of, rows_by

if TYPE_CHECKING:
    from morse_atlas.core.maps.projection import Map

MAX_GROUPS = 2000
_MAX_LISTED = 24
_OWN_COLUMNS = ("Members", "Cluster", "Typical", "Novelty", "Latent", "X", "Y", "Z")


@dataclass(frozen=True, eq=False, repr=False)
class Groups(Result):
    """A row for each value of the column `by`.

    columns: what all members of a group share, the MemberId of its middle member, and Members,
        Cluster, Typical and Novelty.
    distances: (group, group), the root mean square latent distance between matching members.
    vectors: points with those distances, by classical multidimensional scaling.
    separation: at each time or slice, the mean distance Between and Within the clusters, their
        Silhouette, and the share of groups that are nearer their own cluster, Apart.
    """

    step = "groups"

    by: str
    columns: MemberTable
    distances: np.ndarray
    vectors: np.ndarray
    separation: Columns

    def __len__(self) -> int:
        return len(self.distances)

    @property
    def positions(self) -> np.ndarray:
        """The groups' map: the first two axes of `vectors`."""
        return self.vectors[:, :2]

    @property
    def tables(self) -> dict[str, Columns]:
        x, y = self.positions.T
        table = self.columns.without("Typical").with_measures({"X": x, "Y": y})
        first = {name: table[name] for name in (self.by, "X", "Y", "Cluster")}
        distances = dict(zip(table[self.by].astype(str), self.distances, strict=True))
        return {
            "groups": beside(first, table.without(*first, "MemberId")),
            "vectors": self.columns.with_measures({"Latent": self.vectors}),
            "distances": beside({self.by: table[self.by]}, distances),
            "separation": self.separation,
        }

    @property
    def summary(self) -> str:
        clusters, names = rows_by(self.columns["Cluster"]), self.columns[self.by].astype(str)
        text = f"The {len(self):,} groups form {len(clusters) if clusters[1:] else 'no'} clusters"
        if clusters[1:] and len(self) <= _MAX_LISTED:
            text += ": " + "; ".join(listed(names[rows]) for rows in clusters)
        return f"{text}. {self.parting}".strip()

    @property
    def parting(self) -> str:
        """A sentence on when the clusters are apart, if there are clusters and times or slices."""
        if not self.separation or not self.columns["Cluster"].any():
            return ""
        name, values = next(iter(self.separation.items()))
        known = np.isfinite(self.separation["Apart"])
        values, is_apart = values[known], self.separation["Apart"][known] == 1
        if not len(values):
            return ""
        if is_apart.all():
            return f"The clusters are apart at every {name} from {values[0]:g} to {values[-1]:g}."
        if is_apart[-1]:
            since = values[np.flatnonzero(~is_apart)[-1] + 1]
            return f"The clusters are apart from {name} {since:g} on."
        return f"The clusters are apart at {is_apart.sum():,} of {len(values):,} values of {name}."


def group_column(provenance: Provenance) -> str:
    """If the rows of a result are groups, return the column that they were made by."""
    return provenance.of("groups").get("group_by", "")


def with_group_column(columns: MemberTable, by: str) -> MemberTable:
    """If `by` names several columns, add a column of that name that joins their values."""
    if by in columns or "," not in by:
        return columns
    parts = [column_named(columns, name.strip()) for name in by.split(",")]
    joined = np.array([*map(", ".join, zip(*(part.astype(str) for part in parts), strict=True))])
    return columns | {by: np.where(np.all([*map(has_value, parts)], axis=0), joined, "")}


def check_groups(columns: MemberTable, by: str) -> np.ndarray:
    """Return the rows that are in a group. It is an error if there are too few or too many."""
    if by in _OWN_COLUMNS:
        raise AtlasError(f"Groups get a column {by} of their own. Group by another, or rename it.")
    if not by:
        raise AtlasError(f"Choose a column to group by, from {listing(columns)}.")
    columns = with_group_column(columns, by)
    rows = np.flatnonzero(has_value(column_named(columns, by)) & is_usable(columns))
    if not 2 <= (count := len(np.unique(columns[by][rows]))) <= MAX_GROUPS:
        raise AtlasError(
            f"The column {by!r} has {count:,} distinct value{'s' * (count != 1)}. Group by one"
            f" that has from 2 to {MAX_GROUPS:,}."
        )
    return rows


def group_members(latents: Latents, settings: GroupSettings) -> Groups:
    rows = check_groups(latents.columns, by := settings.group_by)
    if left_out := len(latents) - len(rows):
        log.info(f"{left_out:,} members have no {by} or no data, and are in no group.")
    members = with_group_column(latents.columns, by).take(rows)
    numbers = numbers_of([members[by]], len(rows))
    matching = matching_of(members, numbers)
    cells = _Cells(latents.vectors, rows, numbers, matching)
    log.info(
        f"The {numbers.max() + 1:,} groups are compared "
        + (f"at matching {', '.join(matching.axes)}." if matching.axes else "by their means.")
    )
    distances = cells.distances(np.arange(len(rows)), complete=True)
    vectors = _classical_scaling(distances)
    is_noise = settings.group_clusters == AUTO and shows_only_noise(latents)
    found = cluster_measures(vectors, 1 if is_noise else settings.group_clusters, "groups")
    columns = _shared_columns(members, numbers, by).with_measures(
        {"Members": np.bincount(numbers)} | found
    )
    # The vectors are no longer the model's, which must not be asked to decode them.
    steps = dict(latents.provenance.steps)
    used = {**settings.as_dict(), "matched_by": [*matching.axes]}
    used["latents"] = steps.pop("latents", {})
    provenance = replace(latents.provenance, steps=steps).after("groups", used)
    separation = _separation(cells, matching, found["Cluster"], members)
    groups = Groups(
        by, columns, distances, vectors, separation, provenance=provenance, made_from=latents
    )
    log.info(groups.summary)
    return groups


def with_group_clusters(scatter: "Map", groups: Groups) -> "Map":
    """Give each member of the map its group's Cluster, or -1 if it is in no group."""
    rows = rows_with(
        groups.columns[groups.by], with_group_column(scatter.columns, groups.by)[groups.by]
    )
    clusters = np.where(rows < 0, -1, groups.columns["Cluster"][rows])
    measures = {"Cluster": clusters, "Typical": typical_members(scatter.latents, clusters)}
    own = scatter.columns.with_measures(measures)
    return replace(scatter, columns=MemberTable({n: own[n] for n in scatter.columns}, own.roles))


def members_in(
    groups: MemberTable, by: str, members: MemberTable
) -> tuple[MemberTable, np.ndarray]:
    """Return some groups' members, with their groups' measures, and their rows in `groups`."""
    rows = rows_with(column_named(groups, by), column_named(with_group_column(members, by), by))
    members, rows = members.take(rows >= 0), rows[rows >= 0]
    added = [name for name in groups if name not in members or groups.roles[name] == "measure"]
    return members | groups.without(*({*groups} - {*added})).take(rows), rows


@dataclass(frozen=True, eq=False)
class _Cells:
    """The members at `rows` of the vectors, with their groups' numbers and their matching."""

    vectors: np.ndarray
    rows: np.ndarray
    numbers: np.ndarray
    matching: Matching

    def _squares(self, members: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield for each cell that several groups have those groups and their squared distances."""
        for cell in rows_by(self.matching.cells[members]):
            ordered = members[cell[np.argsort(self.numbers[members[cell]], kind="stable")]]
            present, starts, sizes = np.unique(self.numbers[ordered], True, return_counts=True)
            if len(present) > 1:
                sums = np.add.reduceat(self.vectors[self.rows[ordered]], starts, dtype=np.float64)
                yield present, distances_between(sums / sizes[:, np.newaxis]) ** 2

    def distances(self, members: np.ndarray, complete: bool = False) -> np.ndarray:
        """Return those of all groups over these members, with NaN where they share no cell.

        complete: give those the shortest way through other groups instead.
        """
        count = self.numbers.max() + 1
        found, usual, shared = np.zeros((3, count, count))
        spreads = []
        for present, squares in self._squares(members):
            spreads.append(squares.sum() / (len(present) * (len(present) - 1)))
            pairs = np.ix_(present, present) if len(present) < count else ...
            found[pairs] += squares
            usual[pairs] += spreads[-1]
            shared[pairs] += 1
        # Runs often part with time, so one that lacks the late steps would seem close to all.
        # Each pair is measured against what is usual in the cells that it has.
        ratios = np.divide(found, usual, out=np.zeros_like(found), where=usual > 0)
        distances = np.sqrt(np.where(shared > 0, ratios * np.mean(spreads or 0), np.nan))
        if complete and (is_missing := np.isnan(distances)).any():
            from scipy.sparse.csgraph import csgraph_from_dense, shortest_path

            log.info("Groups with no step in common get the shortest way through the others.")
            graph = csgraph_from_dense(distances, null_value=None)
            distances[is_missing] = shortest_path(graph)[is_missing]
        return distances


def _classical_scaling(distances: np.ndarray) -> np.ndarray:
    """Return Torgerson's coordinates, on at least two axes."""
    values, coordinates = principal_coordinates(distances)
    points = coordinates[:, : max(np.count_nonzero(values > 1e-10 * values[0]), 2)]
    return points * np.where(points[0] > 0, -1, 1)  # An eigenvector's sign is arbitrary.


def _shared_columns(members: MemberTable, numbers: np.ndarray, by: str) -> MemberTable:
    middles = np.array([rows[len(rows) // 2] for rows in rows_by(numbers)])
    shared = [
        name
        for name in members.named("identity", "time", "label", *PLACE)
        if np.array_equal(members[name], members[name][middles][numbers])
    ]
    kept = members.without(*({*members} - {"MemberId", by, *shared})).take(middles)
    return MemberTable(kept, {by: "label"} if members.roles[by] == "measure" else None)


def _separation(
    cells: _Cells, matching: Matching, clusters: np.ndarray, members: MemberTable
) -> Columns:
    ordered = [name for name in members.named("time", "level") if not is_text(members[name])]
    name = next((name for name in matching.axes if name in ordered), None)
    if name is None:
        return {}
    values = matching.axes[name]
    steps = rows_by(numbers_of([values], len(values)))
    table = np.array([_separation_at(cells.distances(rows), clusters) for rows in steps])
    measures = dict(zip(("Between", "Within", "Silhouette", "Apart"), table.T, strict=True))
    return {name: values[[rows[0] for rows in steps]]} | measures


def _separation_at(distances: np.ndarray, clusters: np.ndarray) -> list[float]:
    present = np.flatnonzero(np.isfinite(distances.diagonal()))
    distances, clusters = distances[np.ix_(present, present)], clusters[present]
    is_same, is_known = clusters[:, np.newaxis] == clusters, np.isfinite(distances)
    kinds = is_known & ~is_same, is_known & is_same & ~np.eye(len(present), dtype=bool)
    between, within = (distances[kind].mean() if kind.any() else np.nan for kind in kinds)
    if np.isnan(between + within):
        return [between, within, np.nan, np.nan]
    scores = silhouettes(np.where(is_known, distances, np.nanmean(distances)), clusters)
    has_company = is_same.sum(axis=1) > 1
    return [between, within, scores.mean(), np.mean(scores[has_company] > 0)]
