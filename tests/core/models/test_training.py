import numpy as np
import pytest
import torch

import morse_atlas as ma
from benchmarks.map_scores import constant_error
from morse_atlas.core.models.augmentation import blurred, nested_dropout_errors
from morse_atlas.core.models.autoencoder import Autoencoder
from morse_atlas.core.models.epochs import Trainer
from morse_atlas.core.models.files import read_model
from morse_atlas.core.models.objectives import Redrawing
from morse_atlas.core.models.recipes import PaperRecipe
from morse_atlas.core.reporting import progress_to
from tests.support import dice, smooth_fields

QUICK = {"epochs": 1, "latent_size": 16, "device": "cpu"}


def metadata(path):
    return read_model(str(path)).metadata


def test_training_learns_and_writes_the_model_and_its_plots(small_images, tmp_path):
    trained = ma.train(
        small_images[:100], tmp_path / "m.pt", latent_size=32, epochs=10, batch_size=8
    )
    unseen = small_images[100:]
    latents = ma.encode(unseen, model=trained.path)
    assert latents.shape == (20, 32)
    # Over seeds and precisions these are 0.46 and 0.77, with deviations of 0.015 and 0.06.
    assert dice(ma.decode(latents, model=trained.path) > 0.5, unseen > 0) > 0.35
    assert trained.held_out_error < 1.05 * constant_error(unseen)
    assert trained.held_out_error < trained.history[0].held_out
    assert trained.held_out_error == min(review.held_out for review in trained.history)
    assert {path.name for path in tmp_path.iterdir()} == {
        *("m.pt", "m.loss.png", "m.reconstructions.png")
    }
    assert metadata(trained.path)["input_size"] == [16, 16]


def test_epochs_repeat_exactly_and_the_best_seed_is_kept(small_images, tmp_path):
    before = torch.get_rng_state()
    runs = [ma.train(small_images, tmp_path / n, seed_count=2, **QUICK) for n in ("a.pt", "b.pt")]
    first, second = (ma.encode(small_images, model=run.path) for run in runs)
    np.testing.assert_array_equal(first, second)
    errors = {review.seed: review.held_out for review in runs[0].history}
    assert errors[0] != errors[1]
    assert metadata(runs[0].path)["recipe"]["seed"] == min(errors, key=errors.get)
    assert torch.equal(before, torch.get_rng_state())


def test_fields_are_drawn_first_and_minutes_end_the_run(tmp_path):
    options = {"threshold": 0.02, "resolution": 24, "resolution_y": 8, "arcs": "both"}
    trained = ma.train(smooth_fields(20), tmp_path / "m.pt", minutes=0.005, epochs=10**6, **options)
    assert trained.history[-1].epochs < 1000
    notes = metadata(trained.path)
    assert (notes["input_size"], notes["arcs"], notes["threshold"]) == ([8, 24], "both", 0.02)


def test_the_papers_network_and_recipe_train_and_keep_to_their_size(small_images, tmp_path):
    path = tmp_path / "paper.pt"
    ma.train(small_images[:8], path, architecture="paper-hrnet", recipe="paper", **QUICK)
    assert ma.decode(ma.encode(small_images[:2], model=path), model=path).shape == (2, 16, 16)
    with pytest.raises(ma.AtlasError, match="takes images of 16 x 16 pixels, not 50 x 50"):
        ma.encode(np.zeros((1, 50, 50)), model=path)


def test_the_papers_rate_halves_on_a_plateau():
    recipe, rates = PaperRecipe(torch.nn.Linear(1, 1)), []
    for loss in (0.5, 0.4, 0.4, 0.3, 0.35):
        recipe.after_epoch(loss)
        rates.append(recipe.optimizers[0].param_groups[0]["lr"])
    assert rates == [1e-4, 1e-4, 5e-5, 5e-5, 2.5e-5]


def test_fine_tuning_improves_on_the_shipped_model(tmp_path):
    checkers = np.indices((16, 16)).sum(axis=0) // 2 % 2  # Unlike any arcs that it has seen.
    images = np.stack([np.roll(checkers, shift, axis=0) for shift in range(40)])
    trained = ma.train(images, tmp_path / "m.pt", start_from="default", epochs=15, batch_size=8)
    assert trained.history[0].epochs == 0
    assert trained.held_out_error < 0.8 * trained.history[0].held_out
    notes, shipped = metadata(trained.path), read_model("default")
    assert notes["latent_size"] == shipped.metadata["latent_size"]
    assert notes["recipe"]["started_from"] == shipped.sha256


@pytest.mark.parametrize("earlier", [b"", b"an earlier model"])
def test_an_interrupted_run_keeps_its_best_and_spares_the_old(small_images, tmp_path, earlier):
    output = tmp_path / "m.pt"
    if earlier:
        output.write_bytes(earlier)

    def interrupt(task, done, total):
        raise KeyboardInterrupt

    with progress_to(interrupt), pytest.raises(KeyboardInterrupt):
        ma.train(small_images, output, **QUICK)
    kept = tmp_path / "m.unfinished.pt" if earlier else output
    assert ma.encode(small_images, model=kept).shape == (120, 16)
    assert not metadata(kept)["recipe"]["finished"]
    assert not earlier or output.read_bytes() == earlier


def test_a_step_in_parts_has_the_whole_batchs_gradient(small_images):
    class Cramped(Autoencoder):
        most = 100

        def redrawn(self, images):
            torch.empty(2**60 if len(images) > self.most else 1)
            return super().redrawn(images)

    network = Cramped("resnet", [(16, 16)], 1, 16).eval()
    gradients = []
    for network.most in (100, 5):
        objective = Redrawing(network, torch.device("cpu"), 0, augments=False)
        trainer = Trainer(objective, PaperRecipe(network), torch.device("cpu"), 16, seed=0)
        trainer.precision = torch.float32
        trainer.gradients(torch.tensor(small_images[:16, None]).float())
        gradients.append(next(network.parameters()).grad)
    assert trainer.part_size == 4
    np.testing.assert_allclose(*gradients, atol=1e-6)


def test_probability_images_train_both_channels_and_binary_ones_still_encode(tmp_path):
    soft = ma.arc_images(smooth_fields(120, 16, 16), resolution=16)
    path = ma.train(soft[:100], tmp_path / "m.pt", latent_size=64, epochs=10, batch_size=8).path
    redrawn = ma.decode(ma.encode(soft[100:], model=path), model=path)
    for channel in range(2):
        likeness = np.corrcoef(
            *(kind[:, channel].reshape(20, -1) for kind in (redrawn, soft[100:]))
        )
        assert likeness[:20, 20:].diagonal().mean() > likeness[:20, 20:].mean() + 0.1
    assert ma.decode(ma.encode(soft[:3, 0] > 0.5, model=path), model=path).shape == (3, 16, 16)


def test_a_quarter_of_a_batch_is_redrawn_without_its_fine_level(soft_images):
    network = read_model("default").rebuilt().eval()
    batch = torch.tensor(soft_images[:8])
    errors = nested_dropout_errors(network, batch, torch.Generator().manual_seed(0))
    fine = network.encoder.levels[-1].code.weight
    used = [torch.autograd.grad(error, fine, retain_graph=True)[0].any() for error in errors]
    assert used == [False] * 2 + [True] * 6


def test_the_blur_is_two_pixels_wide():
    dot = torch.zeros(1, 1, 21, 21)
    dot[..., 10, 10] = 1
    profile = blurred(dot)[0, 0].sum(dim=0)
    assert profile @ (torch.arange(21.0) - 10) ** 2 == pytest.approx(4)


def test_identical_members_still_give_a_working_model(tmp_path):
    blank = np.zeros((6, 8, 8), np.uint8)
    path = ma.train(blank, tmp_path / "m.pt", **QUICK).path
    assert np.isfinite(ma.encode(1 - blank, model=path)).all()


def test_mistakes_are_named_before_any_training(small_images, tmp_path, saved):
    output, bare = tmp_path / "m.pt", saved(torch.nn.Flatten())
    for members, path, options, words in [
        (small_images, tmp_path / "fields.npy", {}, "ending in .pt"),
        (small_images[:2], output, {}, "Give more fields"),
        (small_images[:0], output, {}, "at least one member"),
        (small_images, output, {"groups": [1, 2]}, "one value for each"),
        (small_images, output, {"groups": np.zeros(120)}, "Give more fields"),
        (small_images, output, {"start_from": "absent.pt"}, "no model file"),
        (small_images, output, {"start_from": bare}, "bare encoder"),
        (small_images, output, {"latent_size": 0}, "at least 2"),
    ]:
        with pytest.raises(ma.AtlasError, match=words):
            ma.train(members, path, **options)
    with pytest.raises(TypeError, match="'epoch'"):
        ma.train(small_images, output, epoch=1)
    assert list(tmp_path.iterdir()) == [bare]
