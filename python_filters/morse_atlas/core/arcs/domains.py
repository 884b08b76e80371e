"""The part of the world that all images of a map show, and new members cut to the same part."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from morse_atlas.core.fields.collection import Collection, Stack, StandIn
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.reporting import log

# Per axis: the first sample's coordinate, the last one's, and the longest step between two.
Domain = Sequence[Sequence[float]]


def _coordinates(geometry: Geometry) -> list[np.ndarray]:
    """Along each axis, in the world. On a curved grid, they are those of its first lines."""
    if (nodes := geometry.nodes) is not None:
        layer = nodes.reshape(-1, *nodes.shape[-3:])[0]
        return [*geometry.axes[:-2], layer[:, 0, 1], layer[0, :, 0]]
    offsets = (geometry.basis @ geometry.origin)[::-1]
    return [axis + offset for axis, offset in zip(geometry.axes, offsets, strict=True)]


def _domain(geometry: Geometry) -> Domain:
    return [np.r_[a[0], a[-1], np.abs(np.diff(a)).max()].tolist() for a in _coordinates(geometry)]


def are_alike(first: Domain, second: Domain) -> bool:
    """Whether two domains agree to within a step of the coarser."""
    return len(first) == len(second) and all(
        max(abs(a[0] - b[0]), abs(a[1] - b[1])) <= 1.01 * max(a[2], b[2])
        for a, b in zip(first, second, strict=True)
    )


def domain_of(collection: Collection) -> Domain | None:
    """The domain that all members share. There is none of crops, or of fields without places."""
    if not collection.is_whole:
        return None
    first, *others = map(_domain, {stack.geometry(0): None for stack in collection.stacks})
    only_counts = all(start == 0 and step == 1 for start, _, step in first)
    only_counts &= not collection.geometry(0).is_spherical
    return None if only_counts or not all(are_alike(first, other) for other in others) else first


def domain_text(domain: Domain) -> str:
    names = "zyx"[-len(domain) :]
    parts = [f"{name} from {a:g} to {b:g}" for name, (a, b, _) in zip(names, domain, strict=True)]
    return ", ".join(parts[::-1])


class _Cut(StandIn):
    """The samples of another stack that lie in a domain. Longitudes may be turned to reach it."""

    def __init__(self, source: Stack, domain: Domain) -> None:
        super().__init__(source)
        self.source, self.threadsafe = source, source.threadsafe
        self.path, self.linked = source.path, source.linked
        grid = source.geometry(0)
        places = _coordinates(grid)
        turns = np.zeros(len(grid.x))
        if grid.is_spherical:
            west, _, step = domain[-1]
            turns = -360 * np.floor((places[-1] - west + step / 2) / 360)
            places[-1] = places[-1] + turns
        self.samples = []
        for along, (start, end, step) in zip(places, domain, strict=True):
            rising = np.argsort(along)
            is_inside = np.abs(along[rising] - (start + end) / 2) <= (end - start + step) / 2
            self.samples.append(rising[is_inside])
        self.shape = source.shape[0], *map(len, self.samples)
        is_spanned = np.equal(self.shape[1:], grid.shape)
        periodic = tuple((is_spanned & grid.periodic).tolist())
        self.geometries = [
            replace(each, x=each.x + turns, periodic=periodic).part(*self.samples)
            for each in source.geometries
        ]

    @property
    def is_whole(self) -> bool:
        """Whether it has neither too few samples nor a gap, where the source's longitudes end."""
        axes, before = self.geometry(0).axes, _domain(self.source.geometry(0))
        return all(
            len(axis) > 2 and np.diff(axis).max() < 1.5 * step
            for axis, (*_, step) in zip(axes, before, strict=True)
        )

    def read(self, indices: np.ndarray) -> np.ndarray:
        return self.source.read(indices)[(slice(None), *np.ix_(*self.samples))]


def cut_to(domain: Domain | None, collection: Collection) -> Collection:
    """The members cut to a domain that they cover. If they do not, they are left as they are."""
    if not domain or not (own := domain_of(collection)) or are_alike(own, domain):
        return collection
    # The map's means were subtracted sample by sample, so anomalies must fit as they are.
    if collection.subtracted or collection.geometry(0).nodes is not None or len(own) != len(domain):
        return collection
    stacks = [_Cut(stack, domain) for stack in collection.stacks]
    if not all(cut.is_whole and are_alike(_domain(cut.geometry(0)), domain) for cut in stacks):
        return collection
    log.info(f"The new members are cut to the map's domain: {domain_text(domain)}.")
    windows = collection.windows.copy()
    windows["size"] = np.array([(1, *cut.shape[1:])[-3:] for cut in stacks])[windows["stack"]]
    return replace(collection, stacks=stacks, windows=windows)
