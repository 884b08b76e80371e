import numpy as np
import pytest

from benchmarks.denoise_cases import shape
from tests.support import ROOT


def test_the_view_of_denoise_opens_after_it_is_moved(cli, pvpython, display, tmp_path):
    np.save(tmp_path / "points.npy", shape("circle", 0.2)(0) * 50 + 1000)
    cli("denoise", tmp_path / "points.npy", "-o", tmp_path / "out", "--level", 0.2)
    (tmp_path / "out").rename(tmp_path / "moved")
    (tmp_path / "points.npy").unlink()
    pvpython(
        "import numpy as np\n"
        "from PIL import Image\n"
        "LoadState('moved/view.pvsm')\n"
        "for view in GetViews():\n"
        "    SaveScreenshot('view.png', view)\n"
        "    pixels = np.array(Image.open('view.png'), float)\n"
        "    assert np.sum(np.ptp(pixels, axis=2) > 100) > 500, 'nothing coloured is in view'\n"
        "assert FindSource('Cloud').GetDataInformation().GetNumberOfPoints() == 100\n"
    )


@pytest.mark.parametrize(
    "name", ["noisy_circle", "noisy_sphere", "noisy_point", "natural_patches", "range_patches"]
)
def test_a_state_loads_with_something_in_every_view(pvpython, display, name):
    script = f"""
import numpy as np
from PIL import Image
LoadState({str(ROOT / "state_files" / name)!a} + ".pvsm")
for view in GetViews():
    SaveScreenshot("view.png", view)
    print("drawn", np.mean(np.array(Image.open("view.png"))[40:] < 250) > 0.002)
"""
    said = pvpython(script).stdout
    assert said.count("drawn True") >= 6 and "drawn False" not in said
