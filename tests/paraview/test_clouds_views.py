import numpy as np

from benchmarks.denoise_cases import shape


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
