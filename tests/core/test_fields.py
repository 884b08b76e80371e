from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import morse_atlas as ma
from morse_atlas.core import cache
from morse_atlas.core.arcs.separatrices import Domain, draw_separatrices
from morse_atlas.core.fields.collection import ArrayStack, Collection
from morse_atlas.core.fields.crops import cropped
from morse_atlas.core.fields.geometry import Geometry
from morse_atlas.core.fields.settings import CropSettings
from morse_atlas.core.generators.cylinder import cylinder_flow
from morse_atlas.core.generators.settings import CylinderSettings, SyntheticSettings
from morse_atlas.core.generators.synthetic import synthetic_fields


def every_field(collection):
    return [field for batch in collection.batches() for field in collection.read(batch)]


@given(
    st.lists(
        st.tuples(st.integers(1, 3), st.integers(5, 30), st.integers(5, 30)), min_size=1, max_size=4
    ),
    st.integers(2, 5),
    st.integers(0, 4),
)
def test_crops_are_the_windows_that_their_columns_name(shapes, size, count):
    volumes = [np.random.default_rng(0).random(shape) for shape in shapes]
    whole = [field for volume in volumes for field in volume]
    crops = cropped(Collection.from_arrays(volumes), CropSettings(crop=size, crop_count=count))
    columns = crops.columns
    assert np.array_equal(columns["MemberId"], np.arange(len(crops)))
    assert np.all(np.diff(columns["Field"]) >= 0)
    for crop, field, x, y in zip(
        every_field(crops), columns["Field"], columns["CropX"], columns["CropY"], strict=True
    ):
        assert np.array_equal(crop, whole[field][y : y + size, x : x + size])


def test_random_crops_follow_the_seed():
    whole = Collection.from_arrays(np.zeros((2, 99, 99)))
    a, b, c = (cropped(whole, CropSettings(9, 20, seed)).columns["CropX"] for seed in (1, 1, 2))
    assert np.array_equal(a, b) and not np.array_equal(a, c)


def test_a_field_is_read_once_for_all_its_crops():
    class Counting(ArrayStack):
        reads = 0

        def read(self, indices):
            self.reads += len(indices)
            return super().read(indices)

    stack = Counting(np.zeros((3, 1100, 1100), np.uint8))
    every_field(cropped(Collection.of([stack]), CropSettings(crop=512, crop_count=20)))
    assert stack.reads == 3


@pytest.mark.parametrize("settings", [CropSettings(crop=9), CropSettings(crop_count=2)])
def test_impossible_crops_are_refused(settings):
    with pytest.raises(ma.AtlasError, match=r"[Cc]rop"):
        cropped(Collection.from_arrays(np.zeros((8, 20))), settings)


def test_synth_is_lazy_and_each_member_stands_alone():
    few, many = (synthetic_fields(SyntheticSettings(count=count, seed=5)) for count in (12, 10**6))
    assert np.array_equal(every_field(few)[::-1], [many.field(row) for row in range(11, -1, -1)])
    assert np.allclose(
        np.unique(many.columns["Family"], return_counts=True)[1], 10**6 / 3, rtol=0.02
    )


def test_synth_variants_add_independent_uniform_noise():
    base, *variants = every_field(synthetic_fields(SyntheticSettings(count=5)))
    noise = np.array(variants) - base
    counts, edges = np.histogram(noise, 10)
    assert (
        np.allclose(edges[[0, -1]], [0, 0.05], atol=1e-4) and np.ptp(counts) < 0.04 * counts.mean()
    )
    shifted = [np.roll(noise[0], 1, axis) for axis in (0, 1)]
    assert np.abs(np.corrcoef(np.reshape([*noise, *shifted], (6, -1))) - np.eye(6)).max() < 0.02


def test_synth_sines_are_the_papers():
    fields = synthetic_fields(SyntheticSettings(count=20, variants=0, size=64))
    sine = fields.field(np.flatnonzero(fields.columns["Family"] == "Sine")[0])
    y, x = np.mgrid[:64, :64]
    errors = [
        np.abs(np.sin(x / a) + np.sin(y / b) - sine).max()
        for a in range(5, 21)
        for b in range(10, 41)
    ]
    assert min(errors) < 1e-5


def test_the_cylinder_sheds_vortices_at_a_real_rate():
    flow = cylinder_flow(CylinderSettings(count=300))
    images = ma.arc_images(cropped(flow, CropSettings(crop=50)), threshold=0).reshape(300, 8, -1)
    periods = np.array([ma.period(images[:, crop]) for crop in range(8)])
    strouhal = 9 / (0.1 * 6 * periods)  # Diameter over inflow speed times the period.
    assert np.ptp(periods) < 0.5 and np.all((strouhal > 0.17) & (strouhal < 0.23))


def test_the_cache_keeps_results_under_its_cap(tmp_path, monkeypatch):
    monkeypatch.setenv("MORSE_ATLAS_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MAX_BYTES", 2500)
    assert cache.cached_array("a", lambda: np.ones(100)).all()
    assert cache.cached_array("a", lambda: np.zeros(100)).all()
    for name in "bcd":
        cache.cached_array(name, lambda: np.ones(100))
    assert len(list(tmp_path.rglob("*.npy"))) == 2


def test_a_batch_holds_only_like_grids():
    plain = Geometry.plain(4, 4)
    grids = [plain, plain, replace(plain, periodic=(False, True)), replace(plain, x=plain.x**2)]
    stacks = [ArrayStack(np.zeros((1, 4, 4))) for _ in grids]
    for stack, geometry in zip(stacks, grids, strict=True):
        stack.geometries = [geometry]
    assert [batch.stop for batch in Collection.of(stacks).batches()] == [2, 3, 4]


@pytest.mark.parametrize("middle", [7.5, 3.5, 14 / 3])
def test_a_separatrix_across_a_seam_lights_only_its_ends(middle):
    """TTK's versions differ in where they put the point between the last sample and the first."""
    path = np.array([[6, 2], [7, 2], [middle, 2], [0, 2], [1, 2]])
    segments = np.stack([path[:-1], path[1:]], axis=1)
    image = draw_separatrices(segments, Domain((0, 0), (7, 3), (8, 4)), (4, 8))
    assert image[2].tolist() == [1, 1, 0, 0, 0, 0, 1, 1] and image.sum() == 4


def test_a_dask_array_keeps_its_mask():
    lazy = pytest.importorskip("dask.array", reason="needs the extra cluster")
    values = np.random.default_rng(0).random((2, 6, 6))
    fields = ma.read_fields(lazy.ma.masked_array(lazy.from_array(values), values > 0.8))
    assert np.array_equal(np.isnan(fields.field(1)), values[1] > 0.8)
