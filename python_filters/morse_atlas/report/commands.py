"""The commands that repeat a result, from its provenance."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from morse_atlas.core.analysis.settings import GroupSettings
from morse_atlas.core.fields.settings import READING
from morse_atlas.core.parameters import Parameter, Settings, parameters_in
from morse_atlas.core.pipeline.steps import SETTINGS
from morse_atlas.core.provenance import Provenance
from morse_atlas.core.registry import ANALYSES
from morse_atlas.report.paths import Redactor

_OF_THE_MACHINE = ("device",)


class Commands:
    """Collects the lines of a shell script. A source that results share is made once."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._folders: dict[str, str] = {}

    @property
    def lines(self) -> list[str]:
        return [f"morse-atlas {call} -o {folder}" for call, folder in self._folders.items()]

    def add_map(self, provenance: Provenance, name: str = "map") -> str | None:
        """Return the folder that the map is then in, or None if no command can make it."""
        encoded = provenance.of("latents") or provenance.of("groups").get("latents", {})
        laid_out = provenance.of("map")
        given = laid_out.get("options", {**provenance.of("arcs"), **encoded, **laid_out})
        words = self._reading(provenance, given, (*SETTINGS, GroupSettings))
        if words is None or ("placed_among" in laid_out and "into" not in laid_out):
            return None
        if "into" in laid_out:
            if not (earlier := self.add_map(Provenance(laid_out["into"]), "earlier")):
                return None
            words += ["--into", earlier]
        return self._add(["embed", *words], name)

    def add_result(self, step: str, provenance: Provenance) -> str | None:
        """Return the folder that an analysis is then in, or None if no command can make it."""
        analysis = ANALYSES[step]
        if (given := provenance.of(step).get("options")) is None:
            return None
        if analysis.source == "fields":
            words = self._reading(provenance, given, analysis.settings)
        elif analysis.source == "points":
            name = provenance.of("point_cloud_reader")["file_name"]
            words = [*self._redactor.names([name]), *self._options(given, analysis.settings)]
        else:
            is_of_map = analysis.source == "map"
            source = (
                self.add_map(provenance) if is_of_map else self.add_result("tracks", provenance)
            )
            words = [source, *self._options(given, analysis.settings)] if source else None
        if words is None or provenance.of("selection"):
            return None
        return self._add([analysis.command, *words], step)

    def _reading(
        self, provenance: Provenance, given: Mapping[str, Any], groups: Sequence[type[Settings]]
    ) -> list[str] | None:
        """The inputs and all options of a command that reads fields."""
        if not (names := (read := provenance.reading).get("file_names")):
            return None
        is_seeded = any(declared.name == "seed" for declared in parameters_in(*groups))
        if not read.get("crop_count"):
            read.pop("seed", None)
        elif is_seeded and given.get("seed", 0) != read["seed"]:
            return None  # A command has one seed for all its steps.
        return [
            *self._redactor.inputs(names),
            *self._options({**read, **given}, (*READING, *groups)),
        ]

    def _options(self, values: Mapping[str, Any], groups: Sequence[type[Settings]]) -> list[str]:
        words = []
        for declared in parameters_in(*groups):
            if (value := values.get(declared.name)) is None or declared.name in _OF_THE_MACHINE:
                continue
            if (value := declared.checked(value)) != declared.default:
                words += _option(declared, self._redactor.setting(declared.name, value))
        return words

    def _add(self, words: list[str], name: str) -> str:
        number = sum(folder.rstrip("0123456789") == name for folder in self._folders.values())
        return self._folders.setdefault(shlex.join(words), f"{name}{number + 1 if number else ''}")


def _option(declared: Parameter, value: Any) -> list[str]:
    if declared.kind is bool:
        return [declared.option if value else f"--no-{declared.option[2:]}"]
    if declared.several:
        return [declared.option, *map(str, value)]
    # Without the equals sign, argparse would take -1e+20 for an option.
    is_dashed = str(value).startswith("-")
    return [f"{declared.option}={value}"] if is_dashed else [declared.option, str(value)]
