"""`track_features`, and the tracks that it returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morse_atlas.api.plots import PathLike, saved
from morse_atlas.core.features import tracks
from morse_atlas.core.features.settings import TrackSettings
from morse_atlas.core.parameters import settings_from, takes
from morse_atlas.core.reporting import recorded
from morse_atlas.figures.settings import FigureSettings
from morse_atlas.readers import fields as reading

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Tracks(tracks.Tracks):
    __doc__ = tracks.Tracks.__doc__

    messages: Sequence[str] = ()

    def __repr__(self) -> str:
        return f"<{self.summary}>"

    @takes(FigureSettings)
    def plot(self, path: PathLike | None = None, feature: int = -1, **options: Any) -> "Figure":
        """The paths on the data and against time, as a figure that is saved if there is a path.

        feature: one to pick out, with its history.
        """
        from morse_atlas.figures.tracks import tracks_figure

        return saved(partial(tracks_figure, self, feature), path, options)

    def save(self, folder: PathLike) -> Path:
        """Write the output folder of `morse-atlas track`."""
        from morse_atlas.outputs.tracks import write_tracks_folder

        write_tracks_folder(folder := Path(folder).expanduser(), self, self.messages)
        return folder


@takes(*reading.SETTINGS, TrackSettings)
def track_features(fields: Any, **options: Any) -> Tracks:
    """Follow the maxima and minima of each series through time.

    >>> import numpy as np, morse_atlas as ma
    >>> t, y, x = np.ogrid[:10, :30, :60]
    >>> blob = np.exp(-((x - 10 - 2.5 * t) ** 2 + (y - 15) ** 2) / 30)
    >>> ma.track_features(blob, slices_are_time=True).features["MeanSpeed"].round(1).tolist()
    [2.5]

    fields: what `embed` takes. The members of a plain array are steps only with `slices_are_time`.
    """
    with recorded() as messages:
        found = tracks.track(
            reading.collection_of(fields, options), settings_from(TrackSettings, options)
        )
    return Tracks(**vars(found), messages=messages)
