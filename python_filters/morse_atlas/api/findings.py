"""What Python users find from tracks: their statistics, and their matches across runs."""

from typing import Any

from morse_atlas.analyses.matches import MATCHES
from morse_atlas.analyses.track_statistics import TRACK_STATISTICS
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.features.tracks import Tracks
from morse_atlas.core.findings.matches import Matches
from morse_atlas.core.findings.statistics import TrackStatistics
from morse_atlas.core.parameters import takes


@takes(*TRACK_STATISTICS.settings)
def track_statistics(tracks: Tracks, **options: Any) -> TrackStatistics:
    """Return the densities, histograms, mean life cycle and composite of some tracks.

    With `by`, a column, it also tests whether two groups of runs differ in these.

    >>> import numpy as np, morse_atlas as ma
    >>> t, y, x = np.ogrid[:10, :30, :60]
    >>> blob = np.exp(-((x - 10 - 2.5 * t) ** 2 + (y - 15) ** 2) / 30)
    >>> found = ma.track_statistics(ma.track_features(blob, slices_are_time=True))
    >>> found.density.shape, found.composite.shape
    ((30, 60), (31, 31))
    """
    found: TrackStatistics = TRACK_STATISTICS.run(_checked(tracks), options)
    return found


@takes(*MATCHES.settings)
def match_features(tracks: Tracks, **options: Any) -> Matches:
    """Find the tracks of different runs that are one feature. Members need no time.

    >>> import numpy as np, morse_atlas as ma
    >>> y, x = np.ogrid[:30, :60]
    >>> peaks = [np.exp(-((x - at) ** 2 + (y - 15) ** 2) / 30) for at in (14, 16, 15, 45)]
    >>> ma.match_features(ma.track_features(peaks)).matches["Share"].tolist()
    [0.75, 0.25]
    """
    found: Matches = MATCHES.run(_checked(tracks), options)
    return found


def _checked(tracks: object) -> Tracks:
    if not isinstance(tracks, Tracks):
        raise AtlasError(f"Give the result of track_features, not a {type(tracks).__name__}.")
    return tracks
