"""A result's provenance as a methods paragraph, and as a table.

Each step gets a sentence. Its settings follow in brackets, by their declared names, so that a new
one appears without being known here.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from morse_atlas.core.arcs.settings import ArcSettings
from morse_atlas.core.fields.settings import READING
from morse_atlas.core.maps.settings import ProjectionSettings
from morse_atlas.core.models.settings import FIELDS
from morse_atlas.core.parameters import Settings, parameters_in
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.registry import ANALYSES
from morse_atlas.core.version import __version__
from morse_atlas.figures.titles import METHOD_NAMES
from morse_atlas.report.paths import Redactor

Used = Mapping[str, Any]
Step = tuple[str, Used]

_MAX_NAMED = 3
_HASH_DIGITS = 12
# The sentences say these already, but for the device.
_LEFT_OUT = re.compile("resolution.*|method|device|group_by|by|side|against")
# Settings that change what a map means are also told in words.
_SENTENCES = {
    ("volumes", True): "Each member is a volume.",
    ("subtract", "mean"): "The mean field was subtracted from every member.",
    ("subtract", "cycle"): "The mean cycle was subtracted, which leaves anomalies.",
    ("scale", "shared"): "All members share one range, so their amplitude counts.",
}


def steps_in(provenance: Provenance, redactor: Redactor) -> list[Step]:
    """The steps that were taken, without paths. A model's metadata may hold any, and goes."""
    provenance = provenance.after("latents", provenance.of("groups").get("latents", {}))
    provenance = provenance.after("fields", provenance.reading)
    for step in "point_cloud_reader", "topological_denoise", "persistence_barcode":
        provenance = provenance.after("barcode", provenance.of(step))
    return [
        (
            step,
            {
                name: redactor.setting(name, value)
                for name, value in provenance.of(step).items()
                if name != "messages" and not isinstance(value, Mapping)
            },
        )
        for step in (*_STEPS, *(name for name in provenance.steps if name in ANALYSES))
        if provenance.of(step)
    ]


def input_name(steps: Mapping[str, Used]) -> str:
    """It is empty for arrays and for ParaView's own readers."""
    points = filter(None, [steps.get("barcode", {}).get("file_name")])
    names = [*dict.fromkeys(steps.get("fields", {}).get("file_names", points))]
    more = f" and {len(names) - _MAX_NAMED:,} more" * (len(names) > _MAX_NAMED)
    return ", ".join(names[:_MAX_NAMED]) + more


def paragraph(steps: Sequence[Step]) -> str:
    sentences = []
    for step, used in steps:
        lead, groups = _STEPS.get(step) or (ANALYSES[step].method, ANALYSES[step].settings)
        sentence = (lead if isinstance(lead, str) else lead(used)).removesuffix(".")
        listed = ", ".join(
            f"{name} = {_text(used[name])}" for name in _notable_settings(used, groups)
        )
        sentences.append(sentence + f" ({listed})" * bool(listed) + ".")
        sentences += [text for (name, value), text in _SENTENCES.items() if used.get(name) == value]
    ending = f"All other settings had the defaults of Morse Atlas {__version__}."
    return " ".join([*sentences, ending])


def settings_table(steps: Sequence[Step]) -> list[tuple[str, list[tuple[str, str]]]]:
    return [
        (step, [(name, text) for name, value in used.items() if (text := _text(value))])
        for step, used in steps
    ]


def _notable_settings(used: Used, groups: Sequence[type[Settings]]) -> list[str]:
    """The settings that differ from their defaults, and those that belong to a chosen method."""
    names = []
    for declared in parameters_in(*groups):
        value, condition = used.get(declared.name), declared.only_if
        if value is None or _LEFT_OUT.fullmatch(declared.name):
            continue
        is_chosen = _text(value) != _text(declared.default)
        if used.get(condition[0]) == condition[1] if condition else is_chosen:
            names.append(declared.name)
    return names


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value))
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def _fields(used: Used) -> str:
    name = input_name({"fields": used})
    return f"The fields were read from {name}" if name else "The input was a collection of fields"


def _arcs(used: Used) -> str:
    shape = [*used.get("shape", ())][-used.get("dimensions", 2) :]
    text = (
        f"Each Morse complex was drawn as a {'probability' if 'band' in used else 'binary'} image"
    )
    size = " \N{MULTIPLICATION SIGN} ".join(map(str, shape[::-1]))
    text += f" of {size} {'voxels' if len(shape) > 2 else 'pixels'}" * bool(size)
    if "band" in used:
        text += ", in which features fade in as their persistence rises from"
        text += " {:.0%} to {:.0%} of the range".format(*used["band"])
    return text


def _latents(used: Used) -> str:
    if used.get("model") == FIELDS:
        return "The standardized fields themselves, and not their arcs, served as latent vectors"
    text = f"The images were encoded as latent vectors by the model {used.get('model')!r}"
    return text + f" (SHA-256 {used.get('sha256', '')[:_HASH_DIGITS]})" * ("sha256" in used)


def _map(used: Used) -> str:
    method = METHOD_NAMES[used["method"]]
    if "placed_among" in used:
        return f"They were placed in an earlier {method} map of {used['placed_among']:,} members"
    perplexity = f" at a perplexity of {used.get('perplexity_used', 0):.3g}"
    return f"The map was laid out by {method}" + perplexity * ("perplexity_used" in used)


_STEPS: dict[str, tuple[Callable[[Used], str], Sequence[type[Settings]]]] = {
    "fields": (_fields, READING),
    "arcs": (_arcs, [ArcSettings]),
    "latents": (_latents, []),
    "map": (_map, [ProjectionSettings]),
}
