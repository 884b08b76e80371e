import itertools
import logging
import os
import signal
import threading
import time

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.core.forking import with_estimated_progress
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


def test_the_bar_moves_during_a_call_that_reports_nothing(tmp_path):
    shown, done = [], []

    def show(task, at, total):
        shown.append(at / total)
        (tmp_path / str(len(shown))).touch()

    def until_shown_twice():
        for _ in range(6000):
            if not (tmp_path / "2").exists():
                time.sleep(0.01)
        return np.arange(10**5)

    with progress_to(show):
        result = with_estimated_progress(until_shown_twice, "", 30, lambda: done.append(True))
    assert np.array_equal(result, np.arange(10**5)) and done and 0 < shown[0] < shown[1] < 1


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: int("x"), "invalid literal"),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "ended"),
    ],
)
def test_a_failure_in_such_a_call_is_passed_on(work, message):
    with progress_to(lambda *_: None), pytest.raises(ValueError, match=message):
        with_estimated_progress(work, "Failing", 1)


def test_a_watched_layout_is_the_same_layout():
    latents = np.random.default_rng(0).normal(size=(3000, 4))
    with progress_to(lambda *_: None):
        watched = ma.project(latents, device="cpu")
    assert np.array_equal(watched, ma.project(latents, device="cpu"))
