"""The INPUT arguments and their options, shared by the commands that read fields."""

import argparse
from typing import TYPE_CHECKING

from morse_atlas.core.fields.settings import READING

if TYPE_CHECKING:
    from morse_atlas.core.fields.collection import Collection

INPUT_SETTINGS = READING


def add_inputs(parser: argparse.ArgumentParser) -> None:
    """Their options are added with the command's own: pass INPUT_SETTINGS to `add_options`."""
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="Files, folders or patterns; or generated: synth:N, flow:N, tissue:N, ensemble:N,"
        " patterns:N, storms:N, and the volumes plumes:N.",
    )


def collection_in(arguments: argparse.Namespace) -> "Collection":
    from morse_atlas.readers.fields import collection_of

    return collection_of(arguments.inputs, vars(arguments))
