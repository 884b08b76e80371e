"""An axis of time, marked with dates where the members have them."""

from matplotlib.axes import Axes

from morse_atlas.core.tables import Columns
from morse_atlas.figures.colours import date_ticks

_INCHES_A_DATE = 1.6


def label_time(axes: Axes, columns: Columns, width: float, is_labelled: bool = True) -> None:
    """width: the axes' own, roughly, in inches. Without labels, it only gets the ticks."""
    if ticks := date_ticks(columns, max(int(width / _INCHES_A_DATE), 2)):
        axes.set_xticks([*ticks], [*ticks.values()])
    axes.set_xlabel(("Date" if ticks else "Time") * is_labelled)
    axes.tick_params(labelbottom=is_labelled)
