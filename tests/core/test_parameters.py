import inspect

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.figures.settings import InspectorSettings


def test_values_become_plain_python():
    settings = ArcSettings(threshold=np.float32(0.5), resolution=np.int64(9), arcs="Both")
    assert settings.as_dict().items() >= {"threshold": 0.5, "resolution": 9, "arcs": "both"}.items()
    assert type(settings.resolution) is int


def test_an_error_says_what_is_allowed():
    with pytest.raises(
        ma.AtlasError, match="threshold must be a number, at least 0, or auto; got 'x'"
    ):
        ArcSettings(threshold="x")
    with pytest.raises(ma.AtlasError, match="takes 3 values"):
        InspectorSettings(lens_center=(1, 2))


def test_functions_show_the_declared_parameters():
    assert inspect.signature(ma.arc_images).parameters["arcs"].default == "descending"
    assert "perplexity: About how many" in ma.project.__doc__
    with pytest.raises(TypeError, match=r"arc_images\(\) has no option 'treshold'"):
        ma.arc_images(np.zeros((4, 4)), treshold=1)
