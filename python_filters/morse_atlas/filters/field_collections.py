"""A field collection's form in VTK, and the filters that make one.

Members, a table, stands for the whole collection, which travels as an attachment and is read in
batches. Fields holds members as real data sets, each where it lies: a few, or all on request.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from vtkmodules.vtkCommonDataModel import vtkDataObject

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.settings import (
    READING,
    BlockSettings,
    FieldSettings,
    FileSettings,
)
from morse_atlas.core.generators.settings import (
    CylinderSettings,
    GrayScottSettings,
    SyntheticSettings,
)
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.reporting import log
from morse_atlas.filters.base import Filter, Input, Output

if TYPE_CHECKING:
    from morse_atlas.core.fields.collection import Collection

_PREVIEW_BLOCKS = 9


class CollectionFilter(Filter):
    outputs = (
        Output(
            "Members", "vtkTable", "One row per member. It stands for all the fields.", shown=False
        ),
        Output(
            "Fields",
            "vtkMultiBlockDataSet",
            "Members as blocks, each where it lies; array Field.",
            coloured_by="Field",
        ),
    )
    spans_time = True
    side_by_side = False  # Generated members have no place in the world to be shown at.
    _all_requested = False

    def collect(self) -> "Collection":
        raise NotImplementedError

    def request_all_blocks(self) -> None:
        """Put out every member, for a filter downstream whose result would else be wrong."""
        if not self._all_requested:
            self._all_requested = True
            self.Modified()

    def execute(self) -> list[vtkDataObject]:
        from morse_atlas.core.fields.rereading import on_meshes
        from morse_atlas.figures.looks import field_key
        from morse_atlas.filters.convert import to_table
        from morse_atlas.filters.members import to_blocks
        from morse_atlas.filters.surfaces import keyed

        self.attach(collection := self.collect())
        self.chosen["members"] = len(collection)
        if (count := self.settings_of(BlockSettings).block_count) == AUTO:
            count = len(collection) if self._all_requested else _PREVIEW_BLOCKS
            if count < len(collection):
                log.info(f"The output Fields shows {count} of the members. Block Count gives more.")
        shown = range(min(count, len(collection)))
        try:
            blocks = to_blocks(collection, shown, self.side_by_side)
        except AtlasError:  # A curved surface has no grid, but its features can be tracked.
            blocks = to_blocks(collection := on_meshes(collection), shown)
        key = field_key(collection.field, len(shown), collection.provenance) if shown else None
        return [to_table(collection.columns), keyed(blocks, key)]

    def cut_and_labelled(self, collection: "Collection") -> "Collection":
        from morse_atlas.readers.fields import prepared

        groups = (self.settings_of(group).as_dict() for group in READING)
        return prepared(collection, {name: value for g in groups for name, value in g.items()})


class FieldCollection(CollectionFilter):
    """Gathers time steps, blocks or the slices of a volume into one collection of fields.

    With Volumes, each volume is one member. Meshes are sampled onto a grid. Each field may be cut
    into tiles or random crops, and may have the mean field or the mean cycle subtracted.
    """

    label = "Field Collection"
    inputs = (
        Input(
            "Input",
            ("vtkDataSet", "vtkTable"),
            "Grids, meshes, or the Members of other collections.",
            repeatable=True,
        ),
    )
    settings = *READING, BlockSettings

    def collect(self) -> "Collection":
        from morse_atlas.filters.members import collection_from

        inputs = range(self.GetNumberOfInputConnections(0))
        connections = [self.GetInputConnection(0, k) for k in inputs]
        gathered = collection_from(connections, self.settings_of(FieldSettings))
        # Its own settings are recorded as a step apart from those of a reader upstream.
        collection = self.cut_and_labelled(gathered)
        before, after = (found.provenance.of("fields") for found in (gathered, collection))
        used = {name: value for name, value in after.items() if before.get(name) != value}
        if collection.subtracted:
            used["subtracted"] = collection.subtracted.fingerprint
        return replace(collection, provenance=gathered.provenance.after("field_collection", used))


class FieldCollectionReader(CollectionFilter):
    """Opens files as a collection of fields, and reads them only as they are needed.

    It takes arrays (NumPy, HDF5, netCDF, Zarr, GRIB, text), pictures, what VTK reads, and Cinema
    databases. A pattern such as run{run}/flow_{time}.vti says what the parts of a name are.
    """

    label = "Field Collection Reader"
    step = "fields"
    settings = FileSettings, *READING, BlockSettings

    def collect(self) -> "Collection":
        from morse_atlas.readers.fields import open_inputs

        names = self.settings_of(FileSettings).file_names
        return self.cut_and_labelled(open_inputs(names, self.settings_of(FieldSettings)))


class FieldFileReader(FieldCollectionReader):
    """Opens NumPy, HDF5, netCDF, GRIB and AmiraMesh files from File > Open, as a collection."""

    # A class of its own, since ParaView leaves whatever File > Open offers out of its menus.
    label = "Field File Reader"
    extensions = ("npy", "npz", "am", "h5", "hdf", "hdf5", "he5", "nc", "grib", "grib2", "grb")


class SyntheticFields(CollectionFilter):
    """Generates SYNTH: Gaussian blobs, sines and rotated sines, each with noisy variants."""

    label = "Synthetic Fields"
    settings = SyntheticSettings, BlockSettings
    side_by_side = True

    def collect(self) -> "Collection":
        from morse_atlas.core.generators.synthetic import synthetic_fields

        return synthetic_fields(self.settings_of(SyntheticSettings))


class CylinderFlow(CollectionFilter):
    """Simulates the vortices behind a cylinder on 400 x 50 samples, and caches them."""

    label = "Cylinder Flow"
    settings = CylinderSettings, BlockSettings
    side_by_side = True

    def collect(self) -> "Collection":
        from morse_atlas.core.generators.cylinder import cylinder_flow

        return cylinder_flow(self.settings_of(CylinderSettings))


class GrayScottPatterns(CollectionFilter):
    """Simulates the Gray-Scott reaction, at rates that give six kinds of pattern, and caches it."""

    label = "Gray Scott Patterns"
    settings = GrayScottSettings, BlockSettings
    side_by_side = True

    def collect(self) -> "Collection":
        from morse_atlas.core.fields.collection import Collection
        from morse_atlas.core.generators.gray_scott import GrayScottStack

        return Collection.of([GrayScottStack(self.settings_of(GrayScottSettings))])
