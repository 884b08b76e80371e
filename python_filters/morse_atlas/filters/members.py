"""Collections and stacks of arc images, to and from their VTK forms."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from vtkmodules.vtkCommonDataModel import (
    vtkCompositeDataSet,
    vtkDataSet,
    vtkImageData,
    vtkMultiBlockDataSet,
    vtkStructuredGrid,
    vtkTable,
)
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithmOutput

from morse_atlas.core.arcs.images import ArcImages
from morse_atlas.core.arcs.levels import CERTAIN
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.fill_values import exact_floats
from morse_atlas.core.fields.geometry import Geometry, is_even
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.times import slices_as_time
from morse_atlas.core.fields.volumes import as_volumes
from morse_atlas.core.members import MemberTable
from morse_atlas.core.tables import rows_with_ids, take_rows
from morse_atlas.filters.convert import add_columns, to_cells, to_geometry, to_image
from morse_atlas.filters.native_readers import completing, globe_behind, set_clock
from morse_atlas.filters.records import attached
from morse_atlas.filters.upstream import current, source_of, time_steps
from morse_atlas.readers.vtk_data import UPSIDE_DOWN, rows_of
from morse_atlas.readers.vtk_records import recorded_in

_MAX_BLOCK_SAMPLES = 2**30


def on_member(
    geometry: Geometry, arrays: Mapping[str, np.ndarray], by_sample: bool = False
) -> vtkDataSet:
    """Lay point arrays of (*space) or (*space, component), of any one resolution, on a member.

    They cover its domain as arc images do; see `Geometry.pixel_centres`. The result is an image
    if its points are evenly spaced along the world's axes, and else triangles or a curved grid.
    On a mesh, the arrays have a value for each vertex.
    """
    if geometry.surface:
        return _on_surface(geometry, arrays)
    count = len(geometry.shape)
    shape = next(iter(arrays.values())).shape[:count]
    centres = geometry.pixel_centres(shape, by_sample)
    lines = [
        geometry.points(*(c if k == axis else c[:1] for k, c in enumerate(centres)))
        for axis in range(count)
    ]
    along = [*map(_world_axis, lines)]
    if geometry.nodes is None and min(along) >= 0 and np.all(np.diff(along) < 0):
        size, spacing = np.ones(3, int), np.ones(3)
        size[along] = shape
        spacing[along] = [
            (line[-1, k] - line[0, k]) / (len(line) - 1)
            for line, k in zip(lines, along, strict=True)
        ]
        data = vtkImageData()
        data.SetDimensions(*size)
        data.SetSpacing(*spacing)
        data.SetOrigin(*lines[0][0])
        if spacing[along[-2]] < 0:
            add_columns(data.GetFieldData(), {UPSIDE_DOWN: np.ones(1, np.uint8)})
    elif count == 2:
        data, width = to_geometry(geometry.points(*np.ix_(*centres)).reshape(-1, 3)), shape[1]
        corners = np.arange(math.prod(shape)).reshape(shape)[:-1, :-1].reshape(-1, 1)
        halves = corners + np.array([0, 1, width, 1, width + 1, width])  # TTK's diagonal.
        data.SetPolys(to_cells(halves.ravel(), np.full(halves.size // 3, 3)))
    else:
        (data := vtkStructuredGrid()).SetDimensions(*shape[::-1])
        data.SetPoints(to_geometry(geometry.points(*np.ix_(*centres)).reshape(-1, 3)).GetPoints())
    flat = {name: values.reshape(-1, *values.shape[count:]) for name, values in arrays.items()}
    add_columns(data.GetPointData(), flat)
    data.GetPointData().SetActiveScalars(next(iter(arrays)))
    return data


def _on_surface(geometry: Geometry, arrays: Mapping[str, np.ndarray]) -> vtkDataSet:
    from morse_atlas.core.features.views import drawn_triangles
    from morse_atlas.core.features.world import sample_places

    assert geometry.surface
    mesh = to_geometry(sample_places(geometry)[0], {name: v[0] for name, v in arrays.items()})
    triangles = drawn_triangles(geometry.surface)
    mesh.SetPolys(to_cells(triangles.ravel(), np.full(len(triangles), 3)))
    mesh.GetPointData().SetActiveScalars(next(iter(arrays)))
    return mesh


def _world_axis(line: np.ndarray) -> int:
    """Return the axis of the world along which these points are evenly spaced, or -1."""
    spans = np.ptp(line, axis=0)
    axis = int(spans.argmax())
    is_parallel = np.count_nonzero(spans > 1e-9 * spans[axis]) == 1
    return axis if is_parallel and is_even(line[:, axis]) else -1


def to_blocks(
    collection: Collection, rows: Sequence[int], side_by_side: bool = False
) -> vtkMultiBlockDataSet:
    """Return members where they lie, or side by side, each with its table row as field data."""
    blocks = vtkMultiBlockDataSet()
    if not len(rows):
        return blocks
    members = collection.take(np.asarray(rows))
    height, width = members.sizes.max(axis=0)[-2:].tolist()
    if members.sizes.prod(axis=1).sum() > _MAX_BLOCK_SAMPLES:
        raise AtlasError(f"{len(rows):,} blocks would not fit in memory. Ask for fewer.")
    gap, across = max(min(height, width) // 16, 2), math.ceil(math.sqrt(len(rows) * height / width))
    for batch in members.batches():
        for row, field in enumerate(exact_floats(members.read(batch)), batch.start):
            geometry = members.geometry(row)
            if side_by_side:
                corner = row % across * (width + gap), -(row // across) * (height + gap), 0
                geometry = replace(Geometry.plain(*field.shape), origin=np.array(corner))
            block = on_member(geometry, {"Field": field}, by_sample=True)
            add_columns(block.GetFieldData(), take_rows(members.columns, slice(row, row + 1)))
            blocks.SetBlock(row, block)
            name = f"Member {members.columns['MemberId'][row]}"
            blocks.GetMetaData(row).Set(vtkCompositeDataSet.NAME(), name)
    return blocks


def to_stack(arcs: ArcImages) -> vtkImageData:
    if arcs.is_binary:
        images = arcs.images
    else:  # The channels are interleaved as bytes, which moves a quarter as much as floats.
        images = np.stack([*arcs.pixels.swapaxes(0, 1)], axis=-1) / np.float32(CERTAIN)
    stack = to_image("Arcs", images.reshape(-1, *images.shape[len(arcs.space) - 1 :]))
    add_columns(stack.GetFieldData(), arcs.columns)
    return stack


def collection_from(
    connections: list[vtkAlgorithmOutput], settings: FieldSettings, one_step: bool = False
) -> Collection:
    """Return the members behind some inputs, with the provenance that came with the first.

    With `one_step`, only the time step that the connections hold now is taken.
    """
    from morse_atlas.readers.fields import stated_by

    collections = [_collection_at(connection, settings, one_step) for connection in connections]
    found = collections[0] if len(collections) == 1 else Collection.joined(collections, "Source")
    provenance, stated = recorded_in(current(connections[0]))[0], stated_by(found)
    if stated.get("field_name") == "Field":  # These are our own blocks, whose record knows more.
        return replace(found, provenance=provenance)
    return replace(found, provenance=provenance.after("fields", stated))


def _collection_at(
    connection: vtkAlgorithmOutput, settings: FieldSettings, one_step: bool
) -> Collection:
    if current(connection).IsA("vtkTable"):
        behind = _collection_behind(current(connection))
        behind = as_volumes(behind, settings.spacing_z) if settings.volumes else behind
        return behind.wrapped(settings.periodic)
    from morse_atlas.readers.vtk_stacks import Steps

    if globe := globe_behind(connection, settings, one_step):
        return globe
    times, reader = (None,) if one_step else time_steps(connection), source_of(connection)
    steps = Steps(use_active=True)
    stacks = steps.stacks(completing(connection), times, reader.GetClassName(), settings)
    set_clock(stacks, connection)
    collection = Collection.of(stacks)
    # Blocks that a collection put out bring their columns along, and so the roles of those.
    recorded = recorded_in(current(connection))[1]
    roles = {name: recorded[name] for name in recorded.keys() & collection.columns.keys()}
    collection = slices_as_time(collection.with_columns(MemberTable({}, roles)), settings)
    return as_volumes(collection, settings.spacing_z) if settings.volumes else collection


def _collection_behind(table: vtkTable) -> Collection:
    """The table may have lost rows or gained columns on its way."""
    collection, columns = attached(table, Collection), rows_of(table)
    if collection is None or "MemberId" not in columns:
        raise AtlasError(
            "This table has no fields behind it. Connect a Field Collection's Members."
        )
    if not table.GetNumberOfRows():
        raise AtlasError("The table has no rows. Keep at least one member.")
    rows = rows_with_ids(collection.columns["MemberId"], columns["MemberId"])
    return collection.take(rows).with_columns(MemberTable(columns, recorded_in(table)[1]))
