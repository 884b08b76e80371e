"""Opening any output folder, and reporting on what they hold."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morse_atlas.api.atlas import Atlas, PathLike, load_atlas
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.parameters import takes
from morse_atlas.outputs.analyses import read_result
from morse_atlas.outputs.folders import kind_of
from morse_atlas.outputs.saved_maps import KIND
from morse_atlas.report.settings import ReportSettings

if TYPE_CHECKING:
    from morse_atlas.report.page import Report


def load(folder: PathLike) -> Any:
    """Open the output folder of a map or of any analysis, whichever release wrote it.

    It returns an atlas, or the result that the analysis returned.

    >>> import morse_atlas as ma
    >>> len(ma.load(ma.embed("synth:20", method="pca").save("map")))
    20
    """
    folder = Path(folder).expanduser()
    return load_atlas(folder) if kind_of(folder) == KIND else read_result(folder)


@takes(ReportSettings)
def make_report(path: PathLike | None, *results: Any, **options: Any) -> "Report":
    """Make one HTML page of some results, which a notebook shows. With a path, it is saved.

    >>> import morse_atlas as ma
    >>> ma.make_report("tracks.html", ma.track_features("ensemble:2")).path.name
    'tracks.html'

    results: at most one atlas and any results of analyses, or their output folders.
    """
    from morse_atlas.report.page import check_report_path, report_of

    file = path is not None and check_report_path(path)
    loaded = [load(one) if isinstance(one, str | os.PathLike) else one for one in results]
    atlases = [one for one in loaded if isinstance(one, Atlas)]
    others = [one for one in loaded if not isinstance(one, Atlas)]
    if len(atlases) > 1:
        raise AtlasError("A report shows one map. Make a report of each.")
    if atlases:
        return atlases[0].report(path, *others, **options)
    page = report_of(None, others, ReportSettings(**options))
    return page.save(file) if file else page
