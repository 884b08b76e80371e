"""The whole page, and its file."""

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from morse_atlas.core.analysis.groups import Groups
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.files import check_writable, staged
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.registry import ANALYSES
from morse_atlas.core.reporting import muted
from morse_atlas.core.version import __version__
from morse_atlas.figures.members import Members
from morse_atlas.figures.titles import title_of
from morse_atlas.report import methods
from morse_atlas.report.commands import Commands
from morse_atlas.report.explorers import explorers_of
from morse_atlas.report.paths import Redactor
from morse_atlas.report.results import included, is_of_same_data
from morse_atlas.report.sections import map_findings, pictures_of, redacted
from morse_atlas.report.settings import ReportSettings

_MARK = b'<meta name="generator" content="Morse Atlas'


@dataclass(frozen=True, repr=False)
class Report:
    """A page that a notebook shows. html: its text. path: the file that it is in, if any."""

    html: str
    path: Path | None = None

    def __repr__(self) -> str:
        return f"<Report of {len(self.html) / 1e6:.1f} MB{f' in {self.path}' * bool(self.path)}>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's.
        return (
            f'<iframe sandbox="allow-scripts" title="Report" srcdoc="{html.escape(self.html)}"'
            ' style="width: 100%; height: 900px; border: 0"></iframe>'
        )

    def save(self, path: str | os.PathLike[str]) -> "Report":
        path = check_report_path(path)
        with staged(path.parent) as scratch:
            (scratch / path.name).write_bytes(self.html.encode())
        return replace(self, path=path)


def check_report_path(path: str | os.PathLike[str]) -> Path:
    """Refuse, before any work, a name under which a report would replace anything but another."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise AtlasError(f"{path.name or 'The file name'} must end in .html.")
    if path.exists() and not _is_replaceable(path):
        raise AtlasError(f"{path} is not an earlier report. Move it, or choose another name.")
    check_writable(path.parent)
    return path


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return not (start := file.read(1024)) or _MARK in start


def report_of(
    scatter: Map | None,
    given: Sequence[Any],
    settings: ReportSettings,
    messages: Sequence[str] = (),
    behind: Map | None = None,
    groups: Groups | None = None,
) -> Report:
    """Make the page of a map, if there is one, and of some results or their folders.

    messages: those of the map's making. behind: the map that it was placed in. groups: its own.
    """
    results, redactor = included(scatter, given, groups), Redactor()
    first = scatter.provenance if scatter else results[0].provenance
    steps, commands = methods.steps_in(first, redactor), Commands(redactor)
    members, unrepeatable = None, []
    if scatter:
        with muted():
            members = Members(replace(scatter, columns=redactor.table(scatter.columns)))
        unrepeatable += ["The map"] * (not commands.add_map(first))
    sections, shown = [], []
    for result in results:
        analysis, own = ANALYSES[result.step], methods.steps_in(result.provenance, redactor)
        shown.append(public := redacted(result, redactor))
        heading = analysis.heading.format(public)
        if result.provenance is not first and not is_of_same_data(result, first):
            heading += f", of separate data ({methods.input_name(dict(own)) or 'unnamed'})"
            steps += own
        steps += [step for step in own if step not in steps and step[0] != "fields"]
        unrepeatable += [heading] * (not commands.add_result(result.step, result.provenance))
        told = {"heading": heading, "finding": public.summary, "guide": analysis.guide}
        notes = _notes(public.messages, public.summary + getattr(public, "doubt", ""), redactor)
        sections.append(told | pictures_of(public) | {"notes": notes})
    parts = {
        "version": __version__,
        "title": settings.title or methods.input_name(dict(steps[:1])) or "Morse Atlas",
        "subtitle": title_of(len(scatter), first) if scatter else "",
        "findings": map_findings(members.columns, first) if members else [],
        "sections": sections,
        "methods": methods.paragraph(steps),
        "commands": commands.lines,
        "unrepeatable": unrepeatable,
        "settings": methods.settings_table(steps),
        "fingerprint": first.fingerprint,
        "notes": _notes(messages, " ".join(one.summary for one in shown), redactor),
    }
    explorers = explorers_of(members, behind, shown, settings.colour_by, len(str(parts)))
    return Report(_rendered(parts | {"explorers": explorers}))


def _notes(messages: Sequence[str], said: str, redactor: Redactor) -> list[str]:
    return [text for text in dict.fromkeys(map(redactor.text, messages)) if text not in said]


def _rendered(parts: dict[str, Any]) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    files = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=files, autoescape=True, undefined=StrictUndefined)
    # A file's name may hold bytes that are no text.
    return environment.get_template("page.html").render(parts).encode(errors="replace").decode()
