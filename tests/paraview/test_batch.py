"""The main job in new processes: on real data, through a server, and in an installed tree."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import morse_atlas as ma
from morse_atlas.core.vectors.neighbours import nearest
from morse_atlas.views.checked import errors_fail
from tests.support import ROOT, stack, table

SMALL_JOB = """
arcs = ArcRasterizer(Input=SyntheticFields(Count=30), ThresholdMode="Absolute", Threshold=0.04)
SaveData("scatter.csv", LatentProjector(Input=LatentEncoder(Input=arcs), Method="pca"), Precision=9)
"""


def assert_small_job(folder):
    expected = ma.project(
        ma.encode(ma.arc_images(ma.read_fields("synth:30"), threshold=0.04)), method="pca"
    )
    assert np.allclose(
        np.loadtxt(folder / "scatter.csv", delimiter=",", skiprows=1, usecols=(-2, -1)),
        expected,
        atol=1e-3,
    )


def test_the_vortex_street_gives_one_result_in_every_interface(data, cli, pv, tmp_path):
    files = sorted((data / "vortex_street").glob("*.vti"))
    cli("embed", *files, "--crop", 50, "--method", "pca", "-o", tmp_path / "out")
    crops = pv.FieldCollection(Input=pv.XMLImageDataReader(FileName=[*map(str, files)]), Crop=50)
    encoder = pv.LatentEncoder(Input=(arcs := pv.ArcRasterizer(Input=crops)))
    piped = table(encoder) | table(pv.LatentProjector(Input=encoder, Method="pca"))
    saved = ma.load(tmp_path / "out")
    called = ma.embed(files, crop=50, method="pca")
    results = (
        (called.images, called.latents, called.positions),
        (stack(arcs)[0], piped["Latent"], np.column_stack([piped["X"], piped["Y"]])),
    )
    for images, latents, positions in results:
        assert len(images) == 1256 and np.array_equal(images, saved.images)
        assert np.allclose(latents, saved.latents, atol=1e-4)
        assert np.allclose(positions, saved.positions, atol=1e-2)
    assert np.all(np.abs(saved.columns["Period"] - 74.5) < 0.5)
    neighbours = nearest(saved.latents, saved.latents, 2)[1][:, 1]
    assert np.mean(saved.columns["Crop"][neighbours] == saved.columns["Crop"]) > 0.8


@pytest.mark.parametrize("fault", ["model", "file"])
def test_a_failed_script_saves_nothing_over_an_earlier_result(pv, tmp_path, vtk_errors, fault):
    (earlier := tmp_path / "scatter.csv").write_text("earlier")
    with pytest.raises(ma.AtlasError, match="defualt|none.npy"), errors_fail():  # noqa: RUF043
        fields = pv.FieldCollectionReader(FileNames=["synth:5" if fault == "model" else "none.npy"])
        latents = pv.LatentEncoder(Input=pv.ArcRasterizer(Input=fields), Model="defualt")
        pv.SaveData(str(earlier), pv.LatentProjector(Input=latents))
    assert earlier.read_text() == "earlier" and len(vtk_errors) == 1
    vtk_errors.clear()


def test_a_failed_script_saves_no_screenshot_over_an_earlier_one(display, pvpython, tmp_path):
    (tmp_path / "map.png").write_text("earlier")
    script = """
Show(arcs := ArcRasterizer(Input=SyntheticFields(Count=2, Size=16)))
arcs.Resolution = 0
SaveScreenshot("map.png")
"""
    assert "resolution must be" in pvpython(script, check=False).stderr
    assert (tmp_path / "map.png").read_bytes() == b"earlier"


def without_network(*command):
    """pvserver listens on every interface, so it gets a network of its own with only loopback."""
    isolated = [
        "unshare",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "-",
    ]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("needs unshare, user namespaces and ip (iproute2)")
    return [*isolated, *command]


def test_the_main_job_through_a_server(pvpython, tmp_path):
    connect = """
import subprocess
command = ["pvserver", "--hostname=127.0.0.1"]  # It ends when its client does.
server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
while "Accepting" not in server.stdout.readline():
    assert server.poll() is None
assert Connect("127.0.0.1").IsRemote()
"""
    pvpython(connect + SMALL_JOB, program=without_network("pvpython"))
    assert_small_job(tmp_path)


def test_several_mpi_ranks_are_refused(pvpython, tmp_path):
    pvbatch = Path("/usr/bin/pvbatch")
    if not (pvbatch.exists() and shutil.which("mpiexec.openmpi")):
        pytest.skip("needs a ParaView with MPI: sudo apt-get install python3-paraview openmpi-bin")
    ranks = without_network(
        "mpiexec.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "2", pvbatch
    )
    environment = os.environ | {
        "PATH": os.defpath + ":/usr/sbin",
        "PV_PLUGIN_PATH": str(ROOT / "paraview_plugin"),
    }
    done = pvpython(SMALL_JOB, program=ranks, check=False, env=environment)
    assert "cannot run on several MPI ranks" in done.stderr + done.stdout


def bare_environment(**variables):
    ours = ("PYTHONPATH", "PV_PLUGIN_PATH")
    return {name: value for name, value in os.environ.items() if name not in ours} | variables


def test_cmake_installs_a_tree_that_loads_after_a_move(pvpython, tmp_path):
    build = tmp_path / "build"
    for command in (
        ["cmake", "-S", ROOT, "-B", build],
        ["cmake", "--install", build, "--prefix", tmp_path / "prefix"],
        ["ctest", "--test-dir", build, "--no-tests=error", "-R", "plugin_loads"],
    ):
        subprocess.run(command, check=True, capture_output=True)
    plugin = (tmp_path / "prefix/share/morse-atlas").rename(tmp_path / "moved") / "paraview_plugin"
    environment = bare_environment(PV_PLUGIN_PATH=str(plugin), PYTHONPATH=str(plugin / "startup"))
    said = pvpython(SMALL_JOB + "import morse_atlas; print(morse_atlas.__file__)", env=environment)
    assert str(tmp_path / "moved") in said.stdout
    assert_small_job(tmp_path)


def test_install_writes_launchers_that_need_nothing_else(pvpython, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "my data"))
    cli("install", "--bin", tmp_path / "bin")
    pvpython(SMALL_JOB, program=[tmp_path / "bin/pvpython-atlas"], env=bare_environment())
    assert_small_job(tmp_path)


def test_without_torch_only_the_encoder_fails_and_says_what_to_install(
    pvpython, command_line, tmp_path
):
    (tmp_path / "torch.py").write_text("raise ModuleNotFoundError('No module named torch')")
    environment = os.environ | {"PYTHONPATH": f"{tmp_path}:{os.environ['PYTHONPATH']}"}
    script = SMALL_JOB.replace(
        "SaveData(", "arcs.UpdatePipeline(); print(arcs.GetDataInformation().GetExtent())\n# "
    )
    done = pvpython(
        script + "LatentEncoder(Input=arcs).UpdatePipeline()", check=False, env=environment
    )
    doctor = subprocess.run(
        [*command_line, "doctor"], env=environment, capture_output=True, text=True
    )
    advice = f"in {sys.prefix}: pip install"
    assert "(0, 63, 0, 63, 0, 29)" in done.stdout and advice in done.stderr
    assert doctor.returncode == 1 and advice in doctor.stdout and "ok      plugin" in doctor.stdout
