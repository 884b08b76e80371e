"""Report what was found (ParaView, TTK, torch, GPU) and how to mend what was not."""

import argparse

from morse_atlas.cli.launch import survey_paraview
from morse_atlas.core.errors import AtlasError, listing
from morse_atlas.core.survey import Finding, survey
from morse_atlas.core.version import __version__


def configure(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def run(arguments: argparse.Namespace) -> None:
    from morse_atlas.core.cache import cache_folder

    try:
        in_paraview = survey_paraview()
    except AtlasError as error:
        in_paraview = [Finding("ParaView", "absent", f"{error} Only open and install need it.")]
    here = survey()
    print(f"Morse Atlas {__version__}. Its cache, which is safe to delete, is {cache_folder()}")
    for heading, findings in {"This Python": here, "ParaView": in_paraview}.items():
        print(f"\n{heading}", *(f"  {f.state:8}{f.name}: {f.detail}" for f in findings), sep="\n")
    if faults := [finding.name for finding in here if finding.is_fault]:
        raise AtlasError(f"This Python lacks {listing(faults)}, or has too old a version.")
    if faults := [finding.name for finding in in_paraview if finding.is_fault]:
        raise AtlasError(
            f"ParaView lacks {listing(faults)}, or has too old a version. Run morse-atlas install."
        )
