"""The figure of the statistics of tracks: maps, histograms, the life cycle and the composite."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch
from matplotlib.ticker import MaxNLocator

from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.findings.settings import COMPOSITE_REACH
from morse_atlas.core.findings.statistics import TrackStatistics
from morse_atlas.core.names import shortened
from morse_atlas.core.parameters import AUTO
from morse_atlas.core.tables import Columns
from morse_atlas.core.units import Units, with_unit
from morse_atlas.figures.colours import CATEGORIES
from morse_atlas.figures.domains import scale_of
from morse_atlas.figures.ground import Ground, add_scale
from morse_atlas.figures.marks import panels_of
from morse_atlas.figures.portraits import HOLE
from morse_atlas.figures.rates import Readable
from morse_atlas.figures.settings import USUAL_SIZE, FigureSettings
from morse_atlas.figures.style import add_legend, font_size, styled, wrapped

_MAPS = {
    "difference": "Tracks, A \N{MINUS SIGN} B,",
    "density": "Tracks",
    "presence": "Features present",
    "births": "Births",
    "deaths": "Deaths",
}
_HISTOGRAMS = {"lifetimes": "Lifetime", "speeds": "Mean speed", "radii": "Mean radius"}
_COMPOSITES = {"composite": "", "composite_north": ", north", "composite_south": ", south"}
_SIDES = dict(zip("AB", CATEGORIES, strict=False))
DENSE = [(1, 1, 1), (0.72, 0.87, 0.9), (0.25, 0.62, 0.76), (0.15, 0.27, 0.6), (0.13, 0.05, 0.25)]
_WHOLE, _CUT = "0.55", "0.85"
# In inches.
_MAPS_HEIGHT, _MAX_MAP_HEIGHT, _MIN_MAP_WIDTH, _SMALL_WIDTH, _SMALL_HEIGHT = 9, 3.2, 2.2, 2.3, 2.1


@styled
def statistics_figure(
    found: TrackStatistics, panels: str | Sequence[str] = (), *, size: FigureSettings = USUAL_SIZE
) -> Figure:
    """Draw all the statistics, or only some `panels`, such as ["density", "composite"]."""
    width, units = size.width_or(10), Units.of(found.provenance)
    ground = Ground(found.geometry, {"X": np.empty(0)}, units)
    readable = Readable.of(units, found.lifetimes["To"][-1] if found.lifetimes else 0)
    wanted = _chosen(found, [panels] if isinstance(panels, str) else panels)
    composites = [name for name in _COMPOSITES if name in found.images and "composite" in wanted]
    composites = composites[1:] or composites
    cycles = ["Persistence", "Radius"] * ("life_cycle" in wanted)
    kinds = [[name for name in _HISTOGRAMS if name in wanted], cycles, composites]
    small = [name for names in kinds for name in names]
    is_low = size.height != AUTO and size.height < width
    across = max(round(width / _SMALL_WIDTH * (1.25 if is_low else 1)), 2)
    small_rows = _in_rows(small, -(-len(small) // across))
    if len(small_rows) == len(kinds) and all(0 < len(names) <= across for names in kinds):
        small_rows = kinds
    height = min(_SMALL_HEIGHT, 1.1 * width / across)
    room = _MAPS_HEIGHT if width < 2 * _MIN_MAP_WIDTH else min(_MAPS_HEIGHT, 0.9 * width)
    room = room if size.height == AUTO else size.height - height * len(small_rows) - 1
    maps = _map_rows([name for name in _MAPS if name in wanted], ground.aspect, width, room, size)
    rows = [(tall, dict.fromkeys(row, 1.0)) for row, _, tall in maps]
    rows += [(height, dict.fromkeys(row, 1.0)) for row in small_rows]
    figure, axes = panels_of(size, width, rows, found.summary, found.doubt)
    for row, inches, _ in maps:
        for name in row:
            _draw_map(axes[name], found, name, ground, readable, inches, width / len(row))
    for name in small:
        if name in _HISTOGRAMS:
            _draw_histogram(axes[name], found, name, readable, width / across)
        elif name in cycles:
            _draw_cycle(axes[name], found, name, width / across)
        else:
            _draw_composite(axes[name], found, name, composites, ground, width / across)
    _add_keys(figure, size, found, wanted)
    return figure


def _chosen(found: TrackStatistics, panels: Sequence[str]) -> list[str]:
    there = [name for name in (*_MAPS, "composite") if name in found.images]
    there += [name for name in (*_HISTOGRAMS, "life_cycle") if found.tables[name]]
    if unknown := [name for name in panels if name not in there]:
        raise AtlasError(f"There is no panel {listing(unknown)}. Choose from {listing(there)}.")
    return [*panels] or there


def _in_rows(names: list[str], count: int) -> list[list[str]]:
    """Divide names evenly, with the shorter rows first."""
    return [names[k * len(names) // count : (k + 1) * len(names) // count] for k in range(count)]


def _map_rows(
    names: list[str], aspect: float, width: float, room: float, size: FigureSettings
) -> list[tuple[list[str], float, float]]:
    """Return the rows that make the maps largest in some height: names, width of each, height."""
    labels = 0.1 * font_size(size)

    def map_width(across: int, down: int) -> float:
        tallest = min(room / down - labels, _MAX_MAP_HEIGHT)
        return max(min(width / across - 1.2 * labels, tallest * aspect), 0.1)

    counts = range(1, min(len(names), max(int(width / _MIN_MAP_WIDTH), 1)) + 1)
    down = -(-len(names) // max(counts, key=lambda n: map_width(n, -(-len(names) // n)), default=1))
    rows = _in_rows(names, down)
    widths = [max(map_width(len(row), down), 0.6) for row in rows]
    return [(row, w, w / aspect + labels) for row, w in zip(rows, widths, strict=True)]


def _draw_map(
    axes: Axes,
    found: TrackStatistics,
    name: str,
    ground: Ground,
    readable: Readable,
    inches: float,
    room: float,
) -> None:
    values, dimensions = found.images[name], len(found.geometry.shape)
    if name == "presence":
        factor, unit = readable.density(np.nanmax(values), dimensions, "")
    else:
        per = "time" if found.lifetimes else "member"
        factor, unit = readable.density(np.nanmax(found.density), dimensions, per)
    peak = np.nanmax(np.abs(values := factor * values)) or 1
    scale = scale_of("PuOr", -peak, peak) if name == "difference" else scale_of(DENSE, 0, peak)
    ground.draw(axes, values, scale)
    if name == "difference" and "significant" in found.images:
        ground.outline(axes, found.images["significant"])
    ground.finish(axes, inches)
    add_scale(axes, scale, inches, inches / ground.aspect)
    noun = _MAPS[name] if found.lifetimes else _MAPS[name].replace("Tracks", "Features")
    view = ground.view.replace("seen", "highest") if dimensions == 3 else ground.view
    axes.set_title(wrapped(f"{noun} {unit}{view}", room - 0.3))


def _draw_histogram(
    axes: Axes, found: TrackStatistics, name: str, readable: Readable, inches: float
) -> None:
    table = found.tables[name]
    dimension, factor = {
        "lifetimes": ("time", 1 / readable.time),
        "speeds": ("length/time", readable.time),
        "radii": ("length", 1),
    }[name]
    edges, cut = factor * np.append(table["From"], table["To"][-1]), table.get("CutTracks", 0)
    axes.stairs(table["Tracks"], edges, fill=True, fc=_CUT, ec=_WHOLE, hatch="/////", lw=0)
    axes.stairs(table["Tracks"] - cut, edges, fill=True, color=_WHOLE)
    for side, colour in _SIDES.items() if found.sides else ():
        axes.stairs(table[f"Tracks{side}"], edges, color=colour, linewidth=1.3)
    label = with_unit(_HISTOGRAMS[name], readable.units.spelled(dimension))
    axes.set(
        xlabel=wrapped(label, inches - 0.3), ylabel="Tracks" if found.lifetimes else "Features"
    )
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))


def _draw_cycle(axes: Axes, found: TrackStatistics, name: str, inches: float) -> None:
    cycle: Columns = found.life_cycle
    ages, count = cycle["Age"], cycle["Tracks"][0]
    axes.fill_between(ages, cycle[f"{name}Lower"], cycle[f"{name}Upper"], color=_CUT, linewidth=0)
    axes.plot(ages, cycle[name], "k")
    for side, colour in _SIDES.items() if found.sides else ():
        axes.plot(ages, cycle[name + side], color=colour, linewidth=1.3)
    is_whole = found.provenance.of(found.step)["whole_lives"]
    lives = f"{count:,} {'whole' if is_whole else 'cut'} {'lives' if count > 1 else 'life'}"
    axes.set(
        ylabel=wrapped(with_unit(name, found.units.get(name)), 1.5), ylim=(0, None), xlim=(0, 1)
    )
    axes.set(xlabel="Share of the life" if is_whole else "Share of the part seen")
    axes.set_title(wrapped(f"Mean of {lives}", inches - 0.4))
    axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter("{x:g}")


def _draw_composite(
    axes: Axes, found: TrackStatistics, name: str, shown: list[str], ground: Ground, inches: float
) -> None:
    """Draw it on the scale of all those shown. A volume shows its section through y = 0."""
    images = np.array([found.images[other] for other in shown])
    images = images[:, :, images.shape[2] // 2] if images.ndim > 3 else images
    known = images[np.isfinite(images)]
    low, high = (known.min(), known.max()) if known.size else (0, 1)
    reach = max(-low, high)
    scale = scale_of("RdBu_r", -reach, reach) if low < 0 < high else scale_of("cividis", low, high)
    edge = COMPOSITE_REACH * images.shape[1] / (images.shape[1] - 1)
    axes.set_facecolor(HOLE)
    image = images[shown.index(name)]
    axes.imshow(image, scale.cmap, scale.norm, origin="lower", extent=(-edge, edge, -edge, edge))
    axes.add_patch(Circle((0, 0), 1, fill=False, color="0.6", linewidth=0.8, linestyle="--"))
    x, y = ("East", "North") if ground.is_in_degrees else ("xyz"[k] for k in ground.plane)
    x, y = ("x", "z") if found.geometry.z is not None else (x, y)
    axes.set(xlabel=f"{x} (radii)", ylabel=f"{y} (radii)", xticks=[-2, 0, 2], yticks=[-2, 0, 2])
    (array,) = shortened([found.provenance.of(found.step)["composite_name"] or "field"], 24)
    title = f"Composite of {with_unit(array, found.units.get(name))}{_COMPOSITES[name]}"
    axes.set_title(wrapped(title + ", at y = 0" * (found.geometry.z is not None), inches - 0.3))
    add_scale(axes, scale, inches / 2, inches / 2)


def _add_keys(
    figure: Figure, size: FigureSettings, found: TrackStatistics, wanted: list[str]
) -> None:
    keys: dict[str, Patch | Line2D] = {}
    if "lifetimes" in wanted and found.lifetimes["CutTracks"].any():
        keys["cut lifetime"] = Patch(fc=_CUT, ec=_WHOLE, hatch="/////", lw=0)
    if "life_cycle" in wanted:
        keys["middle half of the lives"] = Patch(color=_CUT)
    for (side, colour), name in zip(_SIDES.items(), shortened(found.sides, 30), strict=False):
        keys[f"{side}: {name}"] = Line2D([], [], color=colour)
    if "difference" in wanted and np.any(found.images.get("significant", False)):
        keys["significant"] = Patch(fill=False, linewidth=0.8)
    if keys:
        add_legend(figure, size, [*keys.values()], [*keys])
