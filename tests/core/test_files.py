"""Full disks, killed runs and a cache that cannot be written."""

import os
import shutil
import subprocess
import sys

import pytest

from morse_atlas.core.files import clear_leftovers, staged

ON_A_SMALL_DISK = """
import numpy as np, pathlib
from morse_atlas.core.cache import cached_array
from morse_atlas.core.fields.checksums import checksums_of
from morse_atlas.core.files import staged
print(checksums_of(np.zeros((1, 2, 2))), cached_array("large", lambda: np.ones(10**5)).sum())
with staged(pathlib.Path("disk/out")) as scratch:
    np.save(scratch / "large.npy", np.ones(10**5))
"""


@pytest.mark.parametrize(
    ("options", "cause"), [("size=4k", "disk/out is full"), ("ro", "disk/out cannot be written")]
)
def test_a_useless_cache_is_passed_over_and_a_useless_output_disk_is_named(
    tmp_path, options, cause
):
    (tmp_path / "disk").mkdir()
    mount = f'mount -t tmpfs -o {options} none disk && exec "$@"'
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "-"]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], cwd=tmp_path).returncode:
        pytest.skip("needs unshare and user namespaces, to mount a small disk")
    done = subprocess.run(
        [*mounted, sys.executable, "-c", ON_A_SMALL_DISK],
        cwd=tmp_path,
        env=os.environ | {"MORSE_ATLAS_CACHE": "disk/cache"},
        capture_output=True,
        text=True,
    )
    assert done.stdout == "[0] 100000.0\n" and cause in done.stderr.splitlines()[-1]


def test_a_run_killed_while_moving_its_files_is_finished_by_the_next(tmp_path):
    killed = f"""
import os, pathlib
from morse_atlas.core.files import staged
move = pathlib.Path.replace
pathlib.Path.replace = lambda *paths: (move(*paths), os._exit(1))
with staged(pathlib.Path({str(tmp_path)!r})) as scratch:
    for name in "ab":
        (scratch / name).write_text("new")
"""
    for name in "ab":
        (tmp_path / name).write_text("old")
    subprocess.run([sys.executable, "-c", killed])
    assert [(tmp_path / name).read_text() for name in "ab"] == ["new", "old"]
    clear_leftovers(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new", "new"]


def test_a_run_that_is_still_writing_is_left_alone(tmp_path):
    with staged(tmp_path) as scratch:
        (scratch / "a").write_text("new")
        clear_leftovers(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["a"]


def test_kernels_say_when_they_compile_and_are_cached_without_numbas_private_classes(tmp_path):
    script = """
import logging, numba.core.caching, numpy as np
logging.basicConfig(level="INFO")
numba.core.caching.FunctionCache = None
from morse_atlas.core.fields.checksums import checksums_of
print(checksums_of(np.zeros((1, 2, 2))))
"""
    environment = os.environ | {"MORSE_ATLAS_CACHE": str(tmp_path)}
    for compiles in True, False:
        done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
        assert done.stdout == b"[0]\n" and (b"Compiling kernels" in done.stderr) == compiles
