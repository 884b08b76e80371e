"""The densities of tracks, births and deaths, per true area and time, on the data's samples."""

from collections.abc import Iterator
from functools import cached_property, reduce

import numpy as np

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.chains import spans_of
from morse_atlas.core.features.tracks import Tracks, positions_of
from morse_atlas.core.features.world import sample_places, sample_sizes
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.findings.places import axis_periods, unwrapped
from morse_atlas.core.members import MemberTable
from morse_atlas.core.parameters import AUTO, Auto
from morse_atlas.core.reporting import log, progress
from morse_atlas.core.tables import Columns, rows_with
from morse_atlas.core.time.series import series_of

EVENT_MAPS = {"births": ("appears", "splits from"), "deaths": ("vanishes", "merges into")}

_RADII, _SAMPLES = 3, 2  # The automatic bandwidth reaches at least so many of each.
_PROBES_A_BANDWIDTH = 4


def observed_times(members: MemberTable) -> np.ndarray:
    """Return the time from each member to the next of its series. A gap counts for nothing."""
    spans = np.zeros(len(members["MemberId"]))
    for rows in series_of(members):
        times = members["Time"][rows].astype(float)
        spans[rows[:-1]] = np.diff(times) * (np.diff(spans_of(0 * rows, times)) == 0)
    return spans


class DensityMaps:
    """Spreads the tracks and events of some members over the first member's samples."""

    def __init__(self, tracks: Tracks, geometry: Geometry, bandwidth: float | Auto) -> None:
        from morse_atlas.core.findings.densities import Smoother

        _check_one_domain(tracks)
        self._tracks, self._shape, world = tracks, geometry.shape, tracks.world
        self._places = world.to_space(sample_places(geometry).reshape(-1, 3))
        sizes = np.ravel(sample_sizes(geometry))
        if bandwidth == AUTO:
            coarsest = sizes.max() ** (1 / len(geometry.shape))
            bandwidth = max(_RADII * np.median(tracks.points["Radius"]), _SAMPLES * coarsest)
            bandwidth = float(f"{bandwidth:.2g}")
            log.info(
                f"The densities have a bandwidth of {bandwidth:g}{' km' * world.is_spherical}."
            )
        self.bandwidth = bandwidth
        sizes = np.where(_holes(tracks, geometry).ravel(), np.nan, sizes)
        self._smoother = Smoother(self._places, sizes, bandwidth, axis_periods(world))

    @cached_property
    def probes(self) -> tuple[np.ndarray, np.ndarray]:
        """Enough samples to tell a density, and for each sample the one beside it."""
        from scipy.spatial import KDTree

        cubes = np.floor(self._places * _PROBES_A_BANDWIDTH / self.bandwidth)
        rows = np.unique(cubes, axis=0, return_index=True)[1]
        return rows, KDTree(self._places[rows]).query(self._places)[1].reshape(self._shape)

    def presence(self) -> np.ndarray:
        """Return the number of features per area in a member, on average."""
        places = self._tracks.world.to_space(positions_of(self._tracks.points))
        members = len(self._tracks.columns["MemberId"])
        return self._smoother.of_points(places).reshape(self._shape) / members

    def counts(self, groups: np.ndarray, count: int, has_events: bool) -> Iterator[Columns]:
        """Yield the numbers per area for each group of members, as images by name."""
        tracks, world = self._tracks, self._tracks.world
        points, events = tracks.points, tracks.events
        paths, spots = (world.to_space(positions_of(table)) for table in (points, events))
        of_point, of_event = (
            groups[rows_with(tracks.columns["MemberId"], table["MemberId"])]
            for table in (points, events)
        )
        for group in range(count):
            progress("Spreading the tracks", group, count)
            rows = of_point == group
            own = unwrapped(paths[rows], world)
            found = {"density": self._smoother.of_tracks(own, points["Feature"][rows])}
            for name, kinds in EVENT_MAPS.items() if has_events else ():
                rows = (of_event == group) & np.isin(events["Event"], kinds)
                found[name] = self._smoother.of_points(spots[rows])
            yield {name: values.reshape(self._shape) for name, values in found.items()}


def _holes(tracks: Tracks, geometry: Geometry) -> np.ndarray:
    """Tell which samples never hold data. All members are read only if three of them differ."""
    ids, always = tracks.columns["MemberId"], np.ones(geometry.shape, bool)
    if tracks.made_from is None:
        return ~always

    def masks(members: np.ndarray) -> Iterator[np.ndarray]:
        fields = (tracks.field(member)[0] for member in members)
        return (np.isnan(field) for field in fields if field.shape == geometry.shape)

    some = [*masks(np.unique(ids[[0, len(ids) // 2, -1]]))]
    are_alike = all(np.array_equal(mask, some[0]) for mask in some)
    return reduce(np.logical_and, some if are_alike else masks(ids), always)


def _check_one_domain(tracks: Tracks) -> None:
    crops = [n for n in tracks.columns.named("crop") if len(np.unique(tracks.columns[n])) > 1]
    if crops:
        raise AtlasError("The tracks are of several crops. For densities, track the whole fields.")
