import itertools
import logging
import threading

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.core.pipeline import overlap
from morse_atlas.core.reporting import log, muted, progress_to
from morse_atlas.core.threads import running_ahead
from tests.support import smooth_fields


def test_items_are_made_before_they_are_asked_for_and_no_longer_after():
    started, closed = threading.Event(), []

    def endless():
        try:
            for number in itertools.count():
                started.set()
                yield number
        finally:
            closed.append(number)

    with running_ahead(endless(), 3) as items:
        assert started.wait(60)
        assert [*itertools.islice(items, 5)] == [0, 1, 2, 3, 4]
    assert 4 <= closed[0] <= 7


def test_an_error_arrives_in_its_items_place():
    with running_ahead((1 / number for number in (1, 0)), 5) as items:
        assert next(items) == 1
        with pytest.raises(ZeroDivisionError):
            next(items)


@pytest.mark.parametrize("options", [{}, {"crop": 16, "crop_count": 5}])
def test_encoding_in_parts_gives_each_member_its_own_latents(monkeypatch, options):
    monkeypatch.setattr(overlap, "_PART_MEMBERS", 4)
    fields = [smooth_fields(9, side, side)[k] for k, side in enumerate([20, 30, 30] * 3)]
    atlas = ma.embed(fields, method="pca", **options)
    latents, errors = ma.encode_with_error(atlas.images)
    assert np.allclose(atlas.latents, latents, atol=1e-4)
    assert np.allclose(atlas.columns["ReconstructionError"], errors, atol=1e-5)


def test_a_muted_thread_silences_no_other(caplog):
    with caplog.at_level(logging.INFO), muted():
        log.info("again")
        (other := threading.Thread(target=log.info, args=["news"])).start()
        other.join()
    assert caplog.messages == ["news"]


def test_the_bar_follows_the_iterations_of_tsne():
    shown = []
    with progress_to(lambda task, done, total: shown.append((task, done / total))):
        ma.project(np.random.default_rng(0).normal(size=(50, 4)), device="cpu")
    shares = [share for task, share in shown if task == "Laying out"]
    assert len(shares) > 5 and shares == sorted(shares) and shares[-1] == 1
