import csv
import json
import os
import resource
import subprocess
import time

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.outputs.saved_maps import read_folder
from tests.support import smooth_fields


@pytest.fixture
def fields(tmp_path):
    np.save(tmp_path / "fields.npy", smooth_fields(20, 40, 40))
    return tmp_path / "fields.npy"


def rows_in(folder):
    with (folder / "scatter.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_the_folder_holds_what_the_functions_give(cli, fields, tmp_path):
    said = cli("embed", fields, "-o", out := tmp_path / "out", "--seed", 3)
    record = json.loads((out / "settings.json").read_text())
    assert "trustworthiness" in said and sorted(contents(out)) == record["files"]
    assert [*record["steps"]] == ["fields", "arcs", "latents", "map"] and record["messages"]
    assert record["fingerprint"] == ma.read_fields(fields).fingerprint
    assert record["roles"].items() >= {"MemberId": "identity", "X": "measure"}.items()
    assert {"scatter.png", "threshold.png", "view.pvsm"} < contents(out).keys()
    images, latents = np.load(out / "arcs.npy"), np.load(out / "latent.npy")
    assert np.array_equal(images, ma.arc_images(np.load(fields)))
    assert np.allclose(latents, ma.encode(images), atol=1e-4)
    assert np.array_equal(
        [[float(row[a]) for a in "XY"] for row in rows_in(out)], ma.project(latents, seed=3)
    )


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_constant_fields_get_a_map(cli, tmp_path, count):
    np.save(tmp_path / "flat.npy", np.ones((count, 9, 9)))
    cli("embed", tmp_path / "flat.npy", "-o", tmp_path / "out")
    assert [row["MemberId"] for row in rows_in(tmp_path / "out")] == [*map(str, range(count))]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--threshold", "-1"], "threshold must be"),
        (["--crop", "41"], "Choose 2 to 40"),
        (["--model", "none.pt"], "none.pt"),
        (["--array", "speed"], "no array 'speed'"),
        (["--method", "isomap"], "one of tsne, pca, umap"),
        (["--into", "nowhere"], "no such file"),
    ],
)
def test_a_failure_is_one_line_and_writes_nothing(cli, fields, tmp_path, options, cause):
    assert cause in cli("embed", fields, "-o", tmp_path / "out", *options, fails=True)
    assert not (tmp_path / "out").exists()


def test_other_files_in_the_folder_stay_whole(cli, fields, tmp_path):
    before = contents(tmp_path)
    cli("embed", fields, "-o", tmp_path)
    cli("embed", fields, "-o", tmp_path, "--threshold", 0)
    assert before.items() <= contents(tmp_path).items()
    (mine := tmp_path / "mine").mkdir()
    (mine / "scatter.csv").write_text("my own")
    assert "scatter.csv is not from an earlier" in cli("embed", fields, "-o", mine, fails=True)
    assert contents(mine) == {"scatter.csv": b"my own"}


def test_a_failed_or_killed_write_keeps_the_earlier_map(cli, command_line, fields, tmp_path):
    cli("embed", fields, "-o", out := tmp_path / "out")
    before, again = contents(out), [*command_line, "embed", fields, "-o", out, "--method", "pca"]

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    done = subprocess.run(again, preexec_fn=little_room, capture_output=True, text=True)
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1 and contents(out) == before
    with subprocess.Popen(again) as process:
        while process.poll() is None and not any(out.glob(".*/arcs.npy")):
            time.sleep(0.005)
        process.kill()
    assert process.returncode < 0 and contents(out) == before and any(out.glob(".*"))
    cli("embed", fields, "-o", out)
    assert not any(out.glob(".*"))


def test_new_members_are_placed_into_a_map(cli, fields, tmp_path):
    cli("embed", fields, "-o", tmp_path / "old", "--resolution", 50)
    before = contents(tmp_path / "old")
    np.save(tmp_path / "new.npy", np.load(fields)[[4, 9]])
    cli("embed", tmp_path / "new.npy", "-o", tmp_path / "new", "--into", tmp_path / "old")
    old, new = (read_folder(tmp_path / name).positions for name in ("old", "new"))
    assert np.allclose(new, old[[4, 9]], atol=1e-3) and contents(tmp_path / "old") == before


def test_new_members_are_read_and_drawn_as_the_maps_were_or_refused(cli, fields, tmp_path):
    cli("embed", fields, "-o", old := tmp_path / "old", "--crop", 20, "--threshold", 0.01)
    into = "embed", fields, "--into", old, "-o", tmp_path / "new"
    for options, cause in [
        (["--resolution", 128], "64 x 64, and the new ones 128 x 64"),
        (["--threshold", 0.02], "threshold 0.01"),
        (["--threshold", "auto"], "threshold 0.01"),
        (["--arcs", "both"], "arcs descending"),
        (["--model", "hrnet"], "another model"),
    ]:
        assert cause[:25] in cli(*into, *options, fails=True)
    assert "would replace the map" in cli(*into[:-1], old, fails=True)
    assert not (tmp_path / "new").exists()
    cli(*into)
    assert np.allclose(
        read_folder(tmp_path / "new").positions, read_folder(old).positions, atol=0.01
    )


def test_a_run_replaces_neither_its_input_nor_an_edited_file(cli, fields, tmp_path):
    cli("embed", fields, "--method", "pca", "-o", out := tmp_path / "out")
    before = contents(out)
    (tmp_path / "link.npy").symlink_to(out / "latent.npy")
    for inputs in (
        [out / "latent.npy"],
        [tmp_path / "link.npy"],
        [fields, "--labels", out / "scatter.csv"],
    ):
        assert "is an input" in cli("embed", *inputs, "-o", out, fails=True)
    assert contents(out) == before
    (out / "scatter.csv").write_bytes(notes := before["scatter.csv"] + b"my notes\n")
    assert "has been changed" in cli("embed", fields, "-o", out, fails=True)
    assert (out / "scatter.csv").read_bytes() == notes


def test_files_of_two_runs_are_not_taken_for_one_map(cli, fields, tmp_path):
    cli("embed", fields, "--method", "pca", "-o", out := tmp_path / "out")
    np.save(out / "latent.npy", np.load(out / "latent.npy")[::-1])
    with pytest.raises(ma.AtlasError, match=r"latent\.npy: It has changed"):
        ma.load(out)


def test_groups_are_written_and_go_with_their_run(cli, tmp_path):
    cli("embed", "synth:30", "--group-by", "Base", "--method", "pca", "-o", tmp_path)
    with (tmp_path / "groups.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [*rows[0]][:4] == ["Base", "X", "Y", "Cluster"] and len(rows) == 6
    assert np.allclose(ma.load(tmp_path).groups.positions[:, 0], [float(row["X"]) for row in rows])
    assert "'Bse'" in cli("embed", "synth:30", "--group-by", "Bse", "-o", tmp_path, fails=True)
    cli("embed", "synth:5", "-o", tmp_path)
    assert not any(tmp_path.glob("groups.*"))
    (tmp_path / "groups.csv").write_text("my own")
    cli("embed", "synth:5", "-o", tmp_path)
    assert (tmp_path / "groups.csv").read_text() == "my own"


def test_a_later_format_is_refused(cli, fields, tmp_path):
    cli("embed", fields, "-o", tmp_path / "out", "--method", "pca")
    path = tmp_path / "out/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    with pytest.raises(ma.AtlasError, match="Upgrade"):
        read_folder(tmp_path / "out")


def test_help_loads_nothing_heavy(command_line):
    command = [command_line[0], "-X", "importtime", *command_line[1:], "embed", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--threshold" in done.stdout and "numpy" not in done.stderr


def test_a_cluster_gives_the_same_result_when_a_worker_is_killed(cli, tmp_path):
    distributed = pytest.importorskip(
        "distributed", reason="needs the extra: pip install distributed"
    )

    class KillOne(distributed.SchedulerPlugin):
        """Ends one of this cluster's workers when the first result arrives."""

        killed = None

        def transition(self, key, start, finish, *args, **details):
            if finish == "memory" and not self.killed:
                self.killed = cluster.workers[0].pid
                os.kill(self.killed, 9)

    np.save(tmp_path / "many.npy", smooth_fields(700, 16, 48))
    arguments = "embed", tmp_path / "many.npy", "--crop", 16, "--method", "pca", "-o"
    cli(*arguments, tmp_path / "alone")
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        cluster.scheduler.add_plugin(killer := KillOne())
        cli(*arguments, tmp_path / "spread", "--scheduler", cluster.scheduler_address)
    alone, spread = (read_folder(tmp_path / name) for name in ("alone", "spread"))
    assert killer.killed and np.array_equal(alone.arcs.pixels, spread.arcs.pixels)
    assert np.allclose(alone.latents, spread.latents, atol=1e-4)
