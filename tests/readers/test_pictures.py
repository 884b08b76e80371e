"""TIFF, PNG and JPEG."""

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import morse_atlas as ma
from morse_atlas.core.members import PLACE
from tests.readers.support import columns_of, fields_of

STACK = np.random.default_rng(0).integers(0, 256, (12, 9, 14), np.uint8)
UPRIGHT = STACK[:, ::-1]


@pytest.mark.parametrize("compression", [None, "lzw", "zstd"])
@pytest.mark.parametrize("kind", ["ome", "imagej"])
def test_a_hyperstack_has_times_slices_and_channels(kind, compression):
    metadata = {"axes": "TZCYX", "finterval" if kind == "imagej" else "TimeIncrement": 0.5}
    stored = STACK.reshape(3, 2, 2, 9, 14)
    tifffile.imwrite("a.tif", stored, compression=compression, metadata=metadata, **{kind: True})
    assert np.array_equal(fields_of("a.tif"), UPRIGHT)
    columns = ma.read_fields("a.tif").columns
    found = [2 * columns["Time"], columns["Slice"], columns["Channel"]]
    assert np.array_equal(found, np.unravel_index(range(12), (3, 2, 2)))
    assert columns.named(*PLACE) == ["Slice", "Channel"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("count", [3, 4, 5])
def test_stacks_however_they_were_written(count):
    tifffile.imwrite("whole.tif", STACK[:count].astype("f4"))
    tifffile.imwrite("z.ome.tif", STACK[:count], photometric="minisblack", metadata={"axes": "ZYX"})
    for page in STACK[:count]:
        tifffile.imwrite("appended.tif", page, append=True)
    first, *rest = map(Image.fromarray, STACK[:count])
    first.save("lzw.tif", compression="tiff_lzw", save_all=True, append_images=rest)
    for name in ("whole.tif", "z.ome.tif", "appended.tif", "lzw.tif"):
        assert np.array_equal(fields_of(name), UPRIGHT[:count]), name
        assert columns_of(name)["Slice"] == list(range(count))


def test_bands_are_members():
    bands = np.moveaxis(STACK[:5], 0, -1)
    tifffile.imwrite("a.tif", bands, photometric="minisblack", planarconfig="contig", metadata=None)
    assert np.array_equal(fields_of("a.tif"), UPRIGHT[:5]) and "Band" in columns_of("a.tif")


@pytest.mark.parametrize(
    ("hole", "text"),
    [
        (np.finfo("f4").min, "-3.4028234663852886e+38"),
        (np.int16(-9999), "-9999"),
        (np.float32("nan"), "nan"),
    ],
)
def test_nodata_is_the_hole_and_zero_is_not(hole, text):
    values = np.array([[hole, 0], [1, 2]], hole.dtype)
    tifffile.imwrite("a.tif", values, extratags=[(42113, "s", 0, text, True)])
    assert np.array_equal(fields_of("a.tif")[0], [[1, 2], [np.nan, 0]], equal_nan=True)


def test_a_geotiff_lies_where_its_tags_say():
    keys = 1, 1, 0, 1, 1024, 0, 1, 2
    tags = [
        (33550, "d", 3, (2, 1, 0)),
        (33922, "d", 6, (0, 0, 0, 10, 50, 0)),
        (34735, "H", 8, keys),
    ]
    tifffile.imwrite("a.tif", STACK[0], extratags=tags)
    geometry = ma.read_fields("a.tif").geometry(0)
    assert geometry.is_spherical and (geometry.x[0], geometry.y[-1]) == (11, 49.5)


def test_white_may_be_zero_and_display_colours_leave_the_values():
    tifffile.imwrite("white.tif", STACK[0], photometric="miniswhite")
    assert np.array_equal(fields_of("white.tif"), 255 - UPRIGHT[:1])
    blues = np.outer([0, 0, 256], np.arange(256)).astype("u2")
    tifffile.imwrite("blue.tif", STACK[0], imagej=True, colormap=blues)
    assert np.array_equal(fields_of("blue.tif"), UPRIGHT[:1])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_stands_as_its_orientation_says(orientation):
    (tags := Image.Exif())[274] = orientation
    for name in ("a.jpg", "a.png"):
        Image.fromarray(STACK[0]).save(name, exif=tags)
        with Image.open(name) as picture:
            shown = np.asarray(ImageOps.exif_transpose(picture))
        assert np.array_equal(fields_of(name)[0], shown[::-1])
    tifffile.imwrite("a.tif", STACK[0], extratags=[(274, "H", 1, orientation)])
    assert np.array_equal(fields_of("a.tif")[0], shown[::-1])


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_a_png_keeps_sixteen_bits(channels, tmp_path):
    grey = STACK[0].astype("u2") * 200 + STACK[1]
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(np.stack([grey] * channels, -1)))
    assert np.array_equal(fields_of("a.png")[0], grey[::-1])
