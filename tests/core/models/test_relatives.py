import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morse_atlas as ma
from morse_atlas.core.fields.collection import Collection
from morse_atlas.core.models.relatives import split

seeds = st.integers(0, 1000)


def halves(columns, seed=0, share=0.2, crop=0):
    count = len(next(iter(columns.values())))
    return split(columns, count, share, crop, np.random.default_rng(seed))


@settings(max_examples=30)
@given(st.lists(st.integers(2, 6), min_size=3, max_size=40), seeds, st.floats(0.01, 0.5))
def test_variants_stay_on_one_side(sizes, seed, share):
    bases = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(sizes)), sizes))
    training, held_out = halves({"Base": bases}, seed, share)
    assert sorted([*training, *held_out]) == list(range(len(bases)))
    assert not set(bases[training]) & set(bases[held_out])
    assert len(held_out) and abs(len(held_out) - share * len(bases)) <= 6


@settings(max_examples=30)
@given(st.integers(1, 4), st.sampled_from([0, 60]), seeds)
def test_no_held_out_crop_overlaps_a_trained_one(fields, crop_count, seed):
    whole = Collection.from_arrays(np.zeros((fields, 60, 90)))
    columns = ma.read_fields(whole, crop=16, crop_count=crop_count, seed=seed).columns
    training, held_out = halves(columns, seed, crop=16)
    field, x, y = (
        np.abs(columns[name][training, None] - columns[name][held_out])
        for name in ("Field", "CropX", "CropY")
    )
    assert len(held_out) and not np.any((field == 0) & (x < 16) & (y < 16))


def test_whole_runs_are_held_out():
    run, time = np.divmod(np.arange(200), 20)
    training, held_out = halves({"Run": run, "Time": time})
    assert len(held_out) == 40 and not {*run[training]} & {*run[held_out]}


@given(st.integers(12, 300), st.integers(1, 3), st.sampled_from(["Time", "Slice"]))
def test_no_neighbour_of_a_held_out_step_is_trained_on(steps, channels, axis):
    step, channel = np.divmod(np.arange(steps * channels), channels)
    training, held_out = halves({axis: step, "Channel": channel})
    assert len(held_out) and step[training].max() + 1 < step[held_out].min()
    assert len(training) > len(step) / 2


def test_one_family_of_relatives_cannot_be_split():
    with pytest.raises(ma.AtlasError, match="Give more fields"):
        halves({"Base": np.zeros(10)})
