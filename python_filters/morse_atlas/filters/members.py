"""Collections and stacks of arc images, to and from their VTK forms."""

import math
from collections.abc import Sequence

import numpy as np
from vtkmodules.vtkCommonDataModel import (
    vtkCompositeDataSet,
    vtkImageData,
    vtkMultiBlockDataSet,
    vtkTable,
)
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithmOutput

from morse_atlas.core.arcs.grid import exact_floats
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection, Stack
from morse_atlas.core.fields.settings import FieldSettings
from morse_atlas.core.fields.variables import slices_as_time
from morse_atlas.core.members import MemberTable
from morse_atlas.core.reporting import progress
from morse_atlas.core.tables import Columns, rows_with_ids, take_rows
from morse_atlas.filters.convert import add_columns, to_image
from morse_atlas.filters.records import attached
from morse_atlas.filters.upstream import current, fetcher, time_steps
from morse_atlas.readers.vtk_data import rows_of
from morse_atlas.readers.vtk_records import recorded_in
from morse_atlas.readers.vtk_stacks import Steps

_MAX_BLOCK_SAMPLES = 2**30


def to_blocks(collection: Collection, rows: Sequence[int]) -> vtkMultiBlockDataSet:
    """Members as images in reading order, each with its row of the table as field data."""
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
            image = to_image("Field", field[np.newaxis])
            image.SetOrigin(row % across * (width + gap), -(row // across) * (height + gap), 0)
            add_columns(image.GetFieldData(), take_rows(members.columns, slice(row, row + 1)))
            blocks.SetBlock(row, image)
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
        return _collection_behind(current(connection))
    steps, times = Steps(settings, use_active=True), (None,) if one_step else time_steps(connection)
    stacks: list[Stack] = []
    for done, time in enumerate(times):
        progress("Reading time steps", done, len(times))
        stacks += steps.stacks(fetcher(connection, time), **{} if time is None else {"Time": time})
    collection = Collection.of(stacks)
    return collection.with_columns(slices_as_time(collection.columns, settings))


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
