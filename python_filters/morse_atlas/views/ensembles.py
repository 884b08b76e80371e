"""What the ensemble state needs: its data, and tabs for its answers and its members."""

from typing import Any

from paraview import simple

from morse_atlas.core.errors import AtlasError
from morse_atlas.figures.colours import varies
from morse_atlas.readers.fields import read_fields
from morse_atlas.views import scene
from morse_atlas.views.explorer import Panel, explore, explore_picture, fitted_view, map_view

_STAND_IN = "Generated plumes, not a simulation"
_MAP_WIDTH, _PICTURE_WIDTH, _HEIGHT = 700, 1100, 825


def runs() -> tuple[Any, str]:
    """Return a reader of the user's or a generated ensemble, and the column of its runs."""
    files = scene.user_files() or ["ensemble:12"]
    columns = read_fields(*files).columns
    named = [name for name in columns.named("run", "label") if varies(columns[name])]
    if not named:
        raise AtlasError("The data is a single run. Give a file or folder for each run.")
    return simple.FieldCollectionReader(FileNames=files), named[0]


def answers(scatter: Any, run: str, groups: Any, comparison: Any) -> None:
    """Open three tabs: where the groups of runs differ, when they part, and their members."""
    title = f"Each time step of each {run}, by PCA"
    view = map_view(Panel("Runs", scatter, title, [run]), _MAP_WIDTH / _HEIGHT)
    if not scene.user_files():
        scene.title(view, "Note", _STAND_IN, "Lower Right Corner", size=13)
    picture = fitted_view("Comparison", comparison)
    columns = [[view], [picture]] if picture else [[view]]
    scene.arrange("Where", columns, [_MAP_WIDTH, _PICTURE_WIDTH][: len(columns)], _HEIGHT)
    explore_picture(groups, "When")
    inspector = explore("Members", [Panel("Map", scatter, title, [run])], Thumbnails=16)
    scene.show_unlit(scene.port(inspector, "Thumbnails"), view, Pickable=0)
    simple.SetActiveView(view)
    simple.SetActiveSource(comparison)
