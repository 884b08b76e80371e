"""`embed`, which does the whole job in one call, and the atlas that it returns."""

import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from morse_atlas.analyses.groups import GROUPS
from morse_atlas.core.analysis.groups import Groups, check_groups, with_group_clusters
from morse_atlas.core.analysis.settings import GroupSettings
from morse_atlas.core.arcs.complexes import persistence_curve
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.clouds.settings import BarcodeSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.members import MemberTable
from morse_atlas.core.migration import MAY_BE_TURNED
from morse_atlas.core.parameters import parameters_in, settings_from, takes
from morse_atlas.core.pipeline import steps
from morse_atlas.core.pipeline.compatibility import INHERITED_READING
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.reporting import log, muted, recorded
from morse_atlas.core.tables import Columns
from morse_atlas.figures.saving import drawn
from morse_atlas.figures.settings import FigureSettings, PickSettings
from morse_atlas.figures.titles import title_of
from morse_atlas.outputs.folders import files_behind, read_record
from morse_atlas.outputs.map_folder import check_map_folder, write_map_folder
from morse_atlas.outputs.saved_maps import KIND, latents_of, read_folder, with_fields
from morse_atlas.readers import fields as reading
from morse_atlas.readers.reopening import Turned
from morse_atlas.report.settings import ReportSettings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from morse_atlas.report.page import Report

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class Atlas:
    """A map of Morse complexes with all that lies behind it. A notebook shows it as a picture.

    map: the pipeline's last result. behind: the map that it was placed in, if any.
    messages: the automatic choices and the warnings of its making.
    groups: with `group_by`, one point for each group, as `group_members` returns them.
    """

    map: Map
    behind: Map | None = None
    messages: Sequence[str] = ()
    groups: Groups | None = None

    def __len__(self) -> int:
        return len(self.map)

    def __repr__(self) -> str:
        return f"<Atlas of {title_of(len(self), self.provenance)}>"

    @property
    def columns(self) -> MemberTable:
        """The member table, as a dictionary of arrays. Its `roles` say what each column is for."""
        return self.map.columns

    @cached_property
    def images(self) -> np.ndarray:
        """The arc images, as `arc_images` returns them."""
        return self.map.arcs.images

    @property
    def latents(self) -> np.ndarray:
        """The latent vectors, (member, latent size)."""
        return self.map.latents

    @property
    def positions(self) -> np.ndarray:
        """Each member's place on the map, (member, 2) or (member, 3)."""
        return self.map.positions

    @property
    def provenance(self) -> Provenance:
        """The settings of each step, as `steps`, and the input's `fingerprint`."""
        return self.map.provenance

    def save(self, folder: PathLike) -> Path:
        """Write the output folder of `morse-atlas embed`, which `load` and ParaView open."""
        folder = Path(folder).expanduser()
        check_map_folder(folder, files_behind(self.map.arcs.fields), bool(self.groups))
        write_map_folder(folder, self.map, self.behind, self._curve(), self.groups, self.messages)
        return folder

    @takes(FigureSettings)
    def plot(self, path: PathLike | None = None, colour_by: str = "", **options: Any) -> "Figure":
        """The map as a Matplotlib figure. With a path, it is saved too: PDF, SVG or PNG."""
        from morse_atlas.figures.maps import map_figure

        return drawn(partial(map_figure, self.map, self.behind, colour_by), path, options)

    @takes(PickSettings, FigureSettings)
    def gallery(self, path: PathLike | None = None, **options: Any) -> "Figure":
        """Some members' arcs over their fields, as a figure that is saved like `plot`'s."""
        from morse_atlas.figures.members import members_figure

        return drawn(
            partial(members_figure, self.map, settings_from(PickSettings, options)), path, options
        )

    @takes(FigureSettings)
    def plot_curve(self, path: PathLike | None = None, **options: Any) -> "Figure":
        """The fields' persistence curve, as a figure that is saved like `plot`'s."""
        from morse_atlas.figures.curves import curve_figure

        if not (curve := self._curve()):
            raise AtlasError("The curve needs fields that vary, and this atlas has none at hand.")
        return drawn(partial(curve_figure, curve, self.provenance), path, options)

    @takes(ReportSettings)
    def report(self, path: PathLike | None = None, *results: Any, **options: Any) -> "Report":
        """One HTML page to explore the map in, which a notebook shows. With a path, it is saved.

        Results are those of any analyses, or their output folders. The atlas's
        own groups and its course in time come by themselves.
        """
        from morse_atlas.report.page import check_report_path, report_of

        if not isinstance(path, str | os.PathLike | None):
            path, results = None, (path, *results)
        file, settings = path is not None and check_report_path(path), ReportSettings(**options)
        page = report_of(self.map, results, settings, self.messages, self.behind, self.groups)
        return page.save(file) if file else page

    @takes(BarcodeSettings)
    def with_angles(self, group_by: str = "", **options: Any) -> "Atlas":
        """With each member's angle around the latents' significant loops, which colours the map."""
        from morse_atlas.core.clouds.cyclic_maps import with_angles

        return replace(self, map=with_angles(self.map, group_by, BarcodeSettings(**options)))

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.plot().savefig(picture, format="png", dpi=96)
        return picture.getvalue()

    def _curve(self) -> Columns:
        if (fields := self.map.arcs.fields) is None:
            return {}
        drawing = settings_from(ArcSettings, {**self.provenance.of("arcs")})
        try:
            with muted():
                return persistence_curve(fields, drawing)
        except AtlasError as error:  # The map itself is whole without its inputs.
            log.info(f"There is no persistence curve. {error}")
            return {}


@takes(*reading.SETTINGS, *steps.SETTINGS, GroupSettings)
def embed(
    fields: Any,
    *,
    into: Atlas | PathLike | None = None,
    output: PathLike | None = None,
    scheduler: str = "",
    **options: Any,
) -> Atlas:
    """Make a map of the Morse complexes of many fields: draw, encode and project them.

    >>> import morse_atlas as ma
    >>> atlas = ma.embed("synth:20", method="pca")
    >>> len(atlas.columns["Family"]), atlas.positions.shape
    (20, (20, 2))

    fields: an array (member, y, x), a list of 2D arrays, file names, or what `read_fields` returns.
        With `volumes`, an array is (member, z, y, x).
    into: an atlas, or its folder, to place the members in. Its settings replace the defaults.
    output: a folder to save the atlas in. It is checked before the work starts.
    scheduler: the address of a Dask cluster to draw and encode on.
    """
    folder = None if output is None else Path(output).expanduser()
    with recorded() as messages:
        existing = _map_to_place_in(into, folder)
        if existing and not isinstance(fields, Collection):
            used = existing.provenance.of("fields")
            options = {name: used[name] for name in INHERITED_READING if name in used} | options
        if existing and existing.provenance.of("fields").get(MAY_BE_TURNED):
            _refuse_if_turned(existing)
        means = existing.source.arcs.subtracted if existing and existing.source.arcs else None
        collection = reading.collection_of(fields, options, means)
        if (grouping := settings_from(GroupSettings, options)).group_by:
            check_groups(collection.columns, grouping.group_by)
        if folder:
            check_map_folder(folder, files_behind(collection), bool(grouping.group_by))
        scatter = steps.run_pipeline(collection, options, existing, scheduler)
        own = (p for p in parameters_in(*steps.SETTINGS, GroupSettings) if p.name in options)
        asked: dict[str, Any] = {"options": {p.name: p.checked(options[p.name]) for p in own}}
        asked |= {"into": existing.provenance.steps} if existing else {}
        scatter = replace(scatter, provenance=scatter.provenance.after("map", asked))
        atlas = _grouped(Atlas(scatter, existing, messages), grouping)
    if folder:
        atlas.save(folder)
    return atlas


def load_atlas(folder: PathLike) -> Atlas:
    folder = Path(folder).expanduser()
    messages = read_record(folder, KIND).get("messages", ())
    atlas = Atlas(with_fields(read_folder(folder)), messages=messages)
    with muted():
        return _grouped(atlas, settings_from(GroupSettings, {**atlas.provenance.of("map")}))


def _grouped(atlas: Atlas, settings: GroupSettings) -> Atlas:
    """With its groups, if any are asked for. Members then take their group's Cluster."""
    if not settings.group_by:
        return atlas
    groups = GROUPS.run(latents_of(atlas.map), settings.as_dict())
    provenance = atlas.provenance.after("map", settings.as_dict())
    scatter = replace(with_group_clusters(atlas.map, groups), provenance=provenance)
    return replace(atlas, map=scatter, groups=groups)


def _map_to_place_in(into: Atlas | PathLike | None, output: Path | None) -> Map | None:
    if into is None or isinstance(into, Atlas):
        return None if into is None else into.map
    existing = read_folder(folder := Path(into).expanduser())
    if output and output.exists() and output.samefile(folder):
        raise AtlasError("The output would replace the map that into names. Choose another.")
    return existing


def _refuse_if_turned(existing: Map) -> None:
    with muted():
        fields = with_fields(existing).arcs.fields
    if fields and isinstance(fields.stacks[0], Turned):
        raise AtlasError(
            "An earlier release made this map without orienting its files, so new members would"
            " lie otherwise. Make the map again."
        )
