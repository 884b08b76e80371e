"""The figure of a prediction: predicted against true, with typical and mistaken members."""

import math

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from morse_atlas.core.names import number_text, shortened
from morse_atlas.core.prediction.labels import Prediction
from morse_atlas.core.tables import is_text, rows_with_ids
from morse_atlas.core.units import with_unit
from morse_atlas.figures.colours import CATEGORIES
from morse_atlas.figures.members import portraits_of
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings
from morse_atlas.figures.style import new_figure, styled
from morse_atlas.figures.time_series import draw_frames

_CHART_HEIGHT, _MIN_FRAME, _MAX_FRAME_HEIGHT = 4, 1.05, 1.3  # In inches.
_LETTERS_AN_INCH, _LABELS_AN_INCH = 14, 5


@styled
def prediction_figure(found: Prediction, *, size: FigureSettings = USUAL_SIZE) -> Figure:
    width = size.width_or(8)
    arcs = None if found.made_from is None else found.made_from.arcs
    titles = "Typical members", "Mistaken members" if len(found.classes) else "The largest errors"
    rows = {title: ids for title, ids in zip(titles, found.examples, strict=True) if len(ids)}
    portraits = {title: portraits_of(arcs, ids) for title, ids in rows.items()} if arcs else {}
    heights, layouts = [min(_CHART_HEIGHT, 0.9 * width)], []
    for shown in portraits.values():
        aspect, most = shown[0].shown_aspect, max(map(len, rows.values()))
        across = min(max(int(width / max(_MIN_FRAME, 0.5 * aspect)), 1), most)
        across = math.ceil(most / math.ceil(most / across))
        layouts.append((down := math.ceil(len(shown) / across), across))
        picture = min(width / across / aspect, _MAX_FRAME_HEIGHT)
        heights.append(down * (picture + 3.5 * rcParams["font.size"] / 72) + 0.25)
    figure = new_figure(size, width, sum(heights), found.summary)
    chart, *parts = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
    axes = chart.subplots()
    (_draw_confusion if len(found.classes) else _draw_numbers)(axes, found, heights[0])
    name = with_unit(shortened([found.by], int(5 * heights[0]))[0], found.units.get(found.by))
    true, predicted = (axes.yaxis, axes.xaxis) if len(found.classes) else (axes.xaxis, axes.yaxis)
    true.set_label_text(f"True {name}")
    predicted.set_label_text(f"Predicted {name}")
    for part, (title, shown), (down, across) in zip(parts, portraits.items(), layouts, strict=True):
        part.suptitle(title, size="medium")
        captions = _captions(found, rows[title], int(_LETTERS_AN_INCH * width / across))
        draw_frames(part, shown, captions, down, across)
    return figure


def _names(values: np.ndarray, letters: int, digits: int = 6) -> list[str]:
    if is_text(values) or values.dtype == bool:
        return shortened(values, letters)
    return [number_text(value, digits) for value in values]


def _draw_confusion(axes: Axes, found: Prediction, inches: float) -> None:
    counts = found.confusion
    shares = counts / counts.sum(axis=1, keepdims=True)
    drawn = axes.imshow(shares, "Blues", vmin=0, vmax=1, interpolation="nearest")
    bar = axes.inset_axes((1.04, 0, 0.05, 1))
    axes.figure.colorbar(drawn, bar, label="Share of the true class")
    names = _names(found.classes, int(4 * inches))
    ticks = np.arange(0, len(names), math.ceil(len(names) / (_LABELS_AN_INCH * inches * 0.7)))
    labels = [names[tick] for tick in ticks]
    is_crowded = max(map(len, labels)) * len(labels) > 6 * inches
    axes.set_xticks(ticks, labels, **{"rotation": 45, "ha": "right"} if is_crowded else {})
    axes.set_yticks(ticks, labels)
    axes.spines[:].set_visible(True)
    if len(names) * len(f"{counts.max()} ") <= 9 * inches:
        for true, predicted in np.argwhere(counts):
            colour = "w" if shares[true, predicted] > 0.55 else "k"
            style = {"ha": "center", "va": "center", "size": "small", "color": colour}
            axes.text(predicted, true, counts[true, predicted], **style)


def _draw_numbers(axes: Axes, found: Prediction, inches: float) -> None:
    true, predicted = (found.labelled[name].astype(float) for name in (found.by, "Predicted"))
    area = np.clip(500 * inches / len(true), 1, 20)
    style = {"alpha": 0.6, "linewidths": 0, "rasterized": len(true) > 5000}
    axes.scatter(true, predicted, area, color=CATEGORIES[0], **style)
    ends = min(true.min(), predicted.min()), max(true.max(), predicted.max())
    axes.plot(ends, ends, color="0.35", linewidth=1, linestyle="--")
    axes.set_aspect("equal")


def _captions(found: Prediction, ids: np.ndarray, letters: int) -> list[str]:
    shown = found.columns.take(rows_with_ids(found.columns["MemberId"], ids))
    names = _names(np.append(shown[found.by], shown["Predicted"]), max(letters - 6, 6), 3)
    return [
        f"#{member}\nis {true}" + f"\ngets {predicted}" * (predicted != true)
        for member, true, predicted in zip(ids, names, names[len(ids) :], strict=False)
    ]
