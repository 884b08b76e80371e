"""One persistence threshold for a whole collection, chosen from a sample of it.

It is the height of the fields' noise, raised if the images would be saturated and lowered if
they would be blank. Smooth fields have next to no noise, and so keep their features.
"""

from dataclasses import dataclass

import numpy as np

from morse_atlas.core.arcs.grid import draw_fields, exact_floats
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.tables import Columns

# Shares of lit pixels.
_MOST_LIT = 0.33
_LIT_IF_LOWERED = 0.1

_NOISE_DEVIATIONS = 4.5  # Few pairs that noise makes are more persistent.
_SAMPLE_VALUES = 2**22
_CURVE_RESOLUTION = 256
_SHARES_OF_RANGE = 2.0 ** np.r_[-20, -14:-7, -7:2.1:0.5]


@dataclass(frozen=True)
class Choice:
    threshold: float
    reason: str
    curve: Columns


def least_lit(shape: tuple[int, int]) -> float:
    """Less than about one arc across the image is as good as blank."""
    return min(1.3 / max(shape), 0.02)


def _range_and_noise(field: np.ndarray) -> tuple[float, float]:
    """Both are robust, so that stray values and edges do not count."""
    stride = max(field.shape[0] // 256, 1)
    bands = np.lib.stride_tricks.sliding_window_view(field, min(5, len(field)), axis=0)[::stride]
    with np.errstate(all="ignore"):
        # Fourth differences both ways remove what is smooth and multiply white noise by 70.
        rough = np.abs(np.diff(np.diff(bands.astype(np.float64), 4, axis=2), 4, axis=1))
    rough, values = rough[np.isfinite(rough)], bands[..., 0][np.isfinite(bands[..., 0])]
    if not values.size:
        return 0.0, 0.0
    low, high = np.quantile(values.astype(np.float64), [0.005, 0.995], method="nearest")
    deviation = np.median(rough) / (70 * 0.6745) if rough.size else 0.0
    return float(high - low) or float(values.max()) - float(values.min()), float(deviation)


def _where_lit(curve: Columns, share: float) -> float:
    """The lowest threshold that lights no more than this share, between the curve's points."""
    thresholds, lit = curve["Threshold"], curve["LitShare"]
    after = int(np.argmax(lit <= share)) if lit[-1] <= share else len(lit) - 1
    span = slice(after, after - 2 if after > 1 else None, -1)
    return float(np.interp(share, lit[span], thresholds[span]))


def choose_threshold(collection: Collection, settings: ArcSettings, most: int = 96) -> Choice:
    size = np.mean(collection.windows["height"].astype(float) * collection.windows["width"])
    count = min(max(int(_SAMPLE_VALUES / size), 4), most, len(collection))
    sample = collection.take(np.sort(np.random.default_rng(0).permutation(len(collection))[:count]))

    def measure(_: slice, fields: np.ndarray) -> list[tuple[float, float]]:
        return [*map(_range_and_noise, exact_floats(fields))]

    ranges, deviations = np.concatenate([m for _, m in sample.map(measure, "Measuring noise")]).T
    if not ranges.any():
        return Choice(0.0, "the fields are constant", {})
    thresholds = np.median(ranges[ranges > 0]) * _SHARES_OF_RANGE
    rows, columns = (min(side, _CURVE_RESOLUTION) for side in settings.image_shape)

    def light(batch: slice, fields: np.ndarray) -> np.ndarray:
        images, _ = draw_fields(fields, thresholds, (rows, columns), settings.arcs)
        return images.sum(axis=(2, 3), dtype=np.int32) / (rows * columns)

    lit = np.concatenate([shares for _, shares in sample.map(light, "Trying thresholds")])
    curve = {"Threshold": thresholds, "LitShare": lit[ranges > 0].mean(axis=0)}

    noise = max(_NOISE_DEVIATIONS * np.quantile(deviations[ranges > 0], 0.75), thresholds[0])
    lit_at_noise = np.interp(noise, thresholds, curve["LitShare"])
    threshold, reason = noise, "the height of the noise"
    if lit_at_noise > _MOST_LIT:
        threshold, reason = _where_lit(curve, _MOST_LIT), "lower ones saturate the images"
    elif lit_at_noise < least_lit((rows, columns)):
        threshold, reason = _where_lit(curve, _LIT_IF_LOWERED), "higher ones blank the images"
    threshold = float(f"{threshold:.3g}")  # So that the reported value repeats the result.
    return Choice(threshold, reason, _with_point(curve, threshold))


def _with_point(curve: Columns, threshold: float) -> Columns:
    """The column Chosen holds the lit share at the choice, and NaN elsewhere."""
    thresholds = np.union1d(curve["Threshold"], [threshold])
    lit = np.interp(thresholds, curve["Threshold"], curve["LitShare"])
    chosen = np.where(thresholds == threshold, lit, np.nan)
    return {"Threshold": thresholds, "LitShare": lit, "Chosen": chosen}
