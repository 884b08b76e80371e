"""Put the plugin, and the libraries that it needs, into the ParaView that you have.

ParaView's own files are not touched. Start it with paraview-atlas from then on, and scripts with
pvpython-atlas, pvbatch-atlas or pvserver-atlas.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from morse_atlas.cli.launch import (
    in_pvpython,
    installed_tree,
    plugin_variables,
    program,
    survey_paraview,
)
from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.files import PACKAGE, shipped
from morse_atlas.core.reporting import log
from morse_atlas.core.survey import LIBRARIES, NEEDED, Finding


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--add", nargs="+", default=[], metavar="PACKAGE", help="Extras, such as umap-learn."
    )
    parser.add_argument(
        "--bin",
        type=Path,
        default=Path("~/.local/bin"),
        metavar="DIR",
        help="Where the launchers go. Default: ~/.local/bin.",
    )


def run(arguments: argparse.Namespace) -> None:
    tree = installed_tree()
    _copy_plugin(tree)
    findings = _checked(survey_paraview(), "plugin")
    missing = [
        LIBRARIES[f.name].requirement for f in findings if f.state == "MISSING"
    ] + arguments.add
    outdated = [LIBRARIES[f.name].requirement for f in findings if f.state == "TOO OLD"]
    if missing or outdated:
        _install_libraries(missing + outdated, findings, tree / "libraries")
        _put_first(findings, tree)
        _checked(survey_paraview(), *NEEDED)
    log.info("Compiling the kernels for this machine, which takes about a minute.")
    in_pvpython("morse_atlas.api.warm_up", capture_output=True)
    subprocess.run([sys.executable, "-m", "morse_atlas.api.warm_up"], capture_output=True)
    launchers = _write_launchers(arguments.bin.expanduser())
    log.info(f"The plugin is in {tree}. Start ParaView with it: {listing(map(str, launchers))}.")


def _checked(findings: list[Finding], *names: str) -> list[Finding]:
    for finding in findings:
        if finding.name in names and finding.is_fault:
            raise AtlasError(f"{finding.name}: {finding.detail}")
    return findings


def _copy_plugin(tree: Path) -> None:
    """A copy, so that ParaView sees nothing else of this Python's packages."""
    parts = {name: shipped(name) for name in ("paraview_plugin", "models", "state_files")}
    for name, source in (parts | {"python_filters/morse_atlas": PACKAGE}).items():
        shutil.rmtree(tree / name, ignore_errors=True)
        shutil.copytree(
            source, tree / name, ignore=shutil.ignore_patterns("__pycache__", "shipped")
        )
    shutil.copyfile(shipped("pyproject.toml"), tree / "pyproject.toml")


def _install_libraries(wanted: list[str], findings: list[Finding], folder: Path) -> None:
    """Wheels for ParaView's Python that fit the versions of what it already has."""
    found = {finding.name: finding.detail for finding in findings if finding.state == "ok"}
    folder.mkdir(exist_ok=True)
    pins = folder / "present.txt"
    pins.write_text(
        "".join(f"{name}=={found[name]}\n" for name in NEEDED if found.get(name, "?")[0].isdigit())
    )
    command = [sys.executable, "-m", "pip", "install", "--upgrade", "--only-binary=:all:"]
    command += ["--python-version", found["Python"].split()[0], "--target", str(folder)]
    if subprocess.run([*command, "--constraint", str(pins), *wanted]).returncode:
        raise AtlasError(f"pip could not install {listing(wanted)}; the cause is above.")


def _put_first(findings: list[Finding], tree: Path) -> None:
    """ParaView's own libraries win over added ones, but for those that are too old."""
    (first := tree / "upgrades").mkdir(exist_ok=True)
    for finding in findings:
        if finding.state == "TOO OLD":
            module = LIBRARIES[finding.name].module
            (first / module).unlink(missing_ok=True)
            (first / module).symlink_to(tree / "libraries" / module)
    # A wheel finds its shared libraries beside its own folder, under the name of its package.
    for shared in (tree / "libraries").glob("*.libs"):
        if not (first / shared.name).exists():
            (first / shared.name).symlink_to(shared)


def _write_launchers(folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    exports = "".join(
        f'export {name}={shlex.quote(str(path))}"${{{name}:+:${name}}}"\n'
        for name, path in plugin_variables().items()
    )
    written = []
    for name in ("paraview", "pvpython", "pvbatch", "pvserver"):
        with suppress(AtlasError):  # Builds for servers have no GUI.
            text = f'#!/bin/sh\n{exports}exec {shlex.quote(program(name))} "$@"\n'
            written.append(launcher := folder / f"{name}-atlas")
            launcher.write_text(text)
            launcher.chmod(0o755)
    return written
