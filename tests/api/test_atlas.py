import pickle

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.figures.members import portraits_of
from morse_atlas.outputs import saved_maps
from tests.support import smooth_fields

FIELDS = smooth_fields(12, 40, 40)


@pytest.fixture(scope="module")
def atlas():
    return ma.embed(FIELDS, method="pca")


def test_it_is_the_three_functions_in_one_call(atlas):
    assert np.array_equal(atlas.images, ma.arc_images(FIELDS))
    assert np.allclose(atlas.latents, ma.encode(atlas.images), atol=1e-4)
    assert np.array_equal(atlas.positions, ma.project(atlas.latents, method="pca"))
    assert atlas.columns.roles.items() >= {"MemberId": "identity", "Cells": "measure"}.items()
    assert atlas.provenance.of("map")["method"] == "pca" and atlas.messages


def test_it_saves_plots_and_shows_itself(atlas, tmp_path):
    for again in ma.load(atlas.save(tmp_path / "map")), pickle.loads(pickle.dumps(atlas)):
        assert np.array_equal(again.images, atlas.images)
        assert np.array_equal(again.positions, atlas.positions)
        assert again.columns.roles == atlas.columns.roles
        assert again.provenance.fingerprint == atlas.provenance.fingerprint
    atlas.plot(tmp_path / "map.pdf")
    assert (tmp_path / "map.pdf").read_bytes().startswith(b"%PDF")
    assert atlas._repr_png_().startswith(b"\x89PNG") and "12 Morse complexes" in repr(atlas)


def test_members_are_placed_into_an_atlas(atlas):
    assert np.allclose(ma.embed(FIELDS[3:5], into=atlas).positions, atlas.positions[3:5], atol=1e-3)


def test_arrays_are_cropped_too():
    assert ma.embed(FIELDS[:2], crop=20, method="pca").columns["CropX"].tolist() == [0, 20] * 4


def test_an_unknown_option_is_named():
    with pytest.raises(TypeError, match="treshold"):
        ma.embed(FIELDS, treshold=1)


def test_a_label_keeps_its_values_beside_a_measure_of_its_name(tmp_path):
    (tmp_path / "labels.csv").write_text("Cells,Z\n" + "many,deep\n" * 12)
    columns = ma.embed(FIELDS, labels=tmp_path / "labels.csv", method="pca").columns
    assert columns.named("label") == ["Cells_", "Z_"] and columns["Cells"].dtype.kind == "i"


def test_only_the_fields_that_were_drawn_are_shown_with_a_map(tmp_path):
    np.save(path := tmp_path / "fields.npy", FIELDS)
    ma.embed(path, method="pca", output=tmp_path / "map")
    changed = FIELDS.copy()
    changed[7, 3, 3] += 1e-3
    np.save(path, changed)
    arcs = ma.load(tmp_path / "map").map.arcs
    assert np.array_equal(arcs.fields_of(np.array([6])).field(0), FIELDS[6])
    with pytest.raises(ma.AtlasError, match="changed"):
        arcs.fields_of(np.array([6, 7]))


def test_a_large_view_takes_its_images_from_its_folder_or_shows_smaller_ones(
    atlas, tmp_path, monkeypatch
):
    monkeypatch.setattr(saved_maps, "_MAX_STORED_PIXELS", atlas.images.size // 2)
    stored = saved_maps.to_stored(atlas.map, atlas.save(tmp_path / "map"))
    assert np.array_equal(saved_maps.from_stored(stored).arcs.images, atlas.images)
    ma.embed(FIELDS[::-1], method="pca", output=tmp_path / "map")
    halved = atlas.images.reshape(12, 2, 32, 2, 32, 2).mean(axis=(3, 5))
    assert np.allclose(saved_maps.from_stored(stored).arcs.images, halved, atol=0.005)


def test_a_refused_run_makes_no_folder(tmp_path):
    with pytest.raises(ma.AtlasError, match="no model file"):
        ma.embed(FIELDS, model="absent.pt", output=tmp_path / "new/map")
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("options", [{}, {"mask_value": 1e20}])
def test_a_fill_value_is_a_hole_in_galleries_and_mean_fields(options):
    filled = FIELDS.astype(np.float32)
    filled[:, :10, :10] = 1e20
    atlas = ma.embed(filled, method="pca", **options)
    shown = [portrait.field for portrait in portraits_of(atlas.map.arcs, np.arange(2))]
    for field in *shown, *ma.compare(atlas, np.arange(12) < 6).field_means:
        assert np.array_equal(np.isnan(field), filled[0] == np.float32(1e20))
