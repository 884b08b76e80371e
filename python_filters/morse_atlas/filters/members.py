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
    vtkTable,
)
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithmOutput

from morse_atlas.core.arcs.grid import exact_floats
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.fields.geometry import Geometry, is_even
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.times import slices_as_time
from morse_atlas.core.members import MemberTable
from morse_atlas.core.tables import Columns, rows_with_ids, take_rows
from morse_atlas.filters.convert import add_columns, to_cells, to_geometry, to_image
from morse_atlas.filters.native_readers import completing
from morse_atlas.filters.records import attached
from morse_atlas.filters.upstream import current, source_of, time_steps
from morse_atlas.readers.vtk_data import UPSIDE_DOWN, rows_of
from morse_atlas.readers.vtk_records import recorded_in

_MAX_BLOCK_SAMPLES = 2**30


def on_member(
    geometry: Geometry, arrays: Mapping[str, np.ndarray], by_sample: bool = False
) -> vtkDataSet:
    """Point arrays of (y, x) or (y, x, component), at any one resolution, where a member lies.

    They cover its domain as arc images do; see `Geometry.pixel_centres`. The result is an image
    if its points are evenly spaced along the world's axes, and else triangles. TTK takes both.
    """
    height, width = shape = next(iter(arrays.values())).shape[:2]
    rows, columns = geometry.pixel_centres(shape, by_sample)
    up, right = geometry.points(rows, columns[:1]), geometry.points(rows[:1], columns)
    x, y = _world_axis(right), _world_axis(up)
    if geometry.nodes is None and x is not None and y is not None and x < y:
        size, spacing = np.ones(3, int), np.ones(3)
        size[[x, y]] = width, height
        steps = (right[-1, x] - right[0, x]) / (width - 1), (up[-1, y] - up[0, y]) / (height - 1)
        spacing[[x, y]] = steps
        data = vtkImageData()
        data.SetDimensions(*size)
        data.SetSpacing(*spacing)
        data.SetOrigin(*up[0])
        if spacing[y] < 0:
            add_columns(data.GetFieldData(), {UPSIDE_DOWN: np.ones(1, np.uint8)})
    else:
        data = to_geometry(geometry.points(rows[:, np.newaxis], columns).reshape(-1, 3))
        corners = np.arange(height * width).reshape(shape)[:-1, :-1].reshape(-1, 1)
        halves = corners + np.array([0, 1, width, 1, width + 1, width])  # TTK's diagonal.
        data.SetPolys(to_cells(halves.ravel(), np.full(halves.size // 3, 3)))
    flat = {name: values.reshape(-1, *values.shape[2:]) for name, values in arrays.items()}
    add_columns(data.GetPointData(), flat)
    data.GetPointData().SetActiveScalars(next(iter(arrays)))
    return data


def _world_axis(line: np.ndarray) -> int | None:
    """The axis of the world along which these points are evenly spaced, if there is one."""
    spans = np.ptp(line, axis=0)
    axis = int(spans.argmax())
    is_parallel = np.count_nonzero(spans > 1e-9 * spans[axis]) == 1
    return axis if is_parallel and is_even(line[:, axis]) else None


def to_blocks(
    collection: Collection, rows: Sequence[int], side_by_side: bool = False
) -> vtkMultiBlockDataSet:
    """Members where they lie, or in reading order, each with its row of the table as field data."""
    blocks = vtkMultiBlockDataSet()
    if not len(rows):
        return blocks
    members = collection.take(np.asarray(rows))
    height, width = (int(members.windows[side].max()) for side in ("height", "width"))
    if len(rows) * height * width > _MAX_BLOCK_SAMPLES:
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


def to_stack(images: np.ndarray, columns: Columns) -> vtkImageData:
    stack = to_image("Arcs", images if images.ndim == 3 else np.moveaxis(images, 1, -1))
    add_columns(stack.GetFieldData(), columns)
    return stack


def collection_from(
    connections: list[vtkAlgorithmOutput], settings: FieldSettings, one_step: bool = False
) -> Collection:
    """one_step: take only the time step that the connections hold now."""
    collections = [_collection_at(connection, settings, one_step) for connection in connections]
    return collections[0] if len(collections) == 1 else Collection.joined(collections, "Source")


def _collection_at(
    connection: vtkAlgorithmOutput, settings: FieldSettings, one_step: bool
) -> Collection:
    if current(connection).IsA("vtkTable"):
        return _collection_behind(current(connection)).wrapped(settings.periodic)
    from morse_atlas.readers.vtk_stacks import Steps

    times, reader = (None,) if one_step else time_steps(connection), source_of(connection)
    steps = Steps(settings, use_active=True)
    collection = Collection.of(steps.stacks(completing(connection), times, reader.GetClassName()))
    # Blocks that a collection put out bring their columns along, and so the roles of those.
    recorded = recorded_in(current(connection))[1]
    roles = {name: recorded[name] for name in recorded.keys() & collection.columns.keys()}
    return slices_as_time(collection.with_columns(MemberTable({}, roles)), settings)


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
