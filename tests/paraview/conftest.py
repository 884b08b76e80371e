import pytest


@pytest.fixture
def views(pv, display):
    """paraview.simple with a screen, in this process, since a new one takes seconds to start."""
    yield pv
    pv.ResetSession()


@pytest.fixture
def pixels_in(views, tmp_path):
    """Returns what a view shows, as (row, column, colour)."""
    import numpy as np
    from PIL import Image

    def draw(view, size=(320, 320)):
        views.SaveScreenshot(str(tmp_path / "view.png"), view, ImageResolution=[*size])
        return np.array(Image.open(tmp_path / "view.png"), float)

    return draw
