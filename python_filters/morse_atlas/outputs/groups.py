"""The files of a map's groups."""

from pathlib import Path

from morse_atlas.core.analysis.groups import Groups
from morse_atlas.core.tables import beside
from morse_atlas.outputs.csv_tables import write_table

GROUP_FILES = ("groups.csv", "distances.csv", "separation.csv", "groups.png")


def write_groups(folder: Path, groups: Groups) -> None:
    """separation.csv is written only if the groups have times or slices in common."""
    from morse_atlas.figures.groups import groups_figure
    from morse_atlas.figures.style import save_figure

    x, y = groups.positions.T
    table = groups.columns.without("Typical").with_measures({"X": x, "Y": y})
    first = {name: table[name] for name in (groups.by, "X", "Y", "Cluster")}
    write_table(folder / "groups.csv", beside(first, table.without(*first, "MemberId")))
    write_table(folder / "distances.csv", groups.distance_columns)
    if groups.separation:
        write_table(folder / "separation.csv", groups.separation)
    save_figure(groups_figure(groups), folder / "groups.png")
