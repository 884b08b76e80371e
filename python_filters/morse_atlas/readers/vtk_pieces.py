"""The members of a VTK data object: each block, and the pieces of a field together."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkCompositeDataSet, vtkDataObject, vtkDataSet

from morse_atlas.core.reporting import log
from morse_atlas.readers.vtk_data import columns_of, is_grid, leaves, points_of
from morse_atlas.readers.vtk_grids import lattice
from morse_atlas.readers.vtk_meshes import dimension_of, one_mesh

Member = tuple[str, Sequence[Any]]


def members_of(data: vtkDataObject, are_pieces: bool, array: str) -> list[Member]:
    """Return each member's name, and its mesh or its grid's pieces. Boundaries are left out.

    are_pieces: its blocks are the regions of one domain. array: if any, the one that is wanted.
    """
    kept = [leaf for _, leaf in leaves(data) if leaf.IsA("vtkDataSet") and leaf.GetNumberOfPoints()]
    names = {id(b): {*columns_of(b.GetPointData()), *columns_of(b.GetCellData())} for b in kept}
    kept = [b for b in kept if (array in names[id(b)] if array else names[id(b)])] or kept
    sizes = {id(block): dimension_of(block) for block in kept}
    highest = max(sizes.values(), default=0)
    # A boundary has fewer dimensions than what it bounds. A flat image bounds nothing.
    least = {id(b): min(highest, 2) if b.IsA("vtkImageData") else highest for b in kept}
    ids = {key for key in sizes if sizes[key] >= least[key]}
    if len(ids) < len(sizes):
        log.info(f"{len(sizes) - len(ids)} blocks are taken for boundaries, and left out.")
    return list(_members(data, "", ids, are_pieces))


def _members(data: Any, name: str, kept: set[int], are_pieces: bool) -> Iterator[Member]:
    pieces = [piece for _, piece in leaves(data) if id(piece) in kept]
    is_refined = data.IsA("vtkUniformGridAMR") or data.IsA("vtkAMRDataObject")
    is_tree = data.IsA("vtkDataObjectTree")
    are_parts = len(pieces) > 1 and (are_pieces or data.IsA("vtkPartitionedDataSet"))
    if pieces and (is_refined or not is_tree or (are_parts and not _overlap(pieces))):
        if pieces[1:]:
            log.info(f"{len(pieces)} pieces are joined into one field.")
        are_grids = all(map(is_grid, pieces)) and not (is_refined and pieces[1:])
        yield name, pieces if are_grids and lattice(pieces) else [one_mesh(pieces)]
    elif is_tree:
        walk = data.NewTreeIterator()
        walk.VisitOnlyLeavesOff()
        walk.TraverseSubTreeOff()
        walk.InitTraversal()
        while not walk.IsDoneWithTraversal():
            named = walk.HasCurrentMetaData() and walk.GetCurrentMetaData()
            own = named and named.Get(vtkCompositeDataSet.NAME())
            yield from _members(walk.GetCurrentDataObject(), own or name, kept, are_pieces)
            walk.GoToNextItem()


def _overlap(pieces: Sequence[vtkDataSet]) -> bool:
    """Pieces that lie on each other stay apart. A mesh's may well be nested; a grid's cannot."""
    for a, b in [*pairwise(pieces), *((pieces[0], other) for other in pieces[2:])]:
        if all(is_grid(piece) and not piece.IsA("vtkStructuredGrid") for piece in (a, b)):
            outwards = np.subtract(a.GetBounds(), b.GetBounds()) * np.tile([-1, 1], 3)
            if np.all(outwards >= 0) or np.all(outwards <= 0):
                return True
        elif np.array_equal(points_of(a), points_of(b)):
            return True
    return False
