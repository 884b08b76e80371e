"""The whole page, and its file."""

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from morse_atlas.core.errors import AtlasError
from morse_atlas.core.files import check_writable, staged
from morse_atlas.core.maps.projection import Map
from morse_atlas.core.reporting import muted
from morse_atlas.core.version import __version__
from morse_atlas.figures.members import Members
from morse_atlas.figures.titles import title_of
from morse_atlas.report import methods
from morse_atlas.report.explorers import explorers_of
from morse_atlas.report.paths import Redactor
from morse_atlas.report.results import Included
from morse_atlas.report.sections import map_findings, section_of
from morse_atlas.report.settings import ReportSettings

_MARK = b'<meta name="generator" content="Morse Atlas'
_MAP_STEPS = "fields", "arcs", "latents", "groups", "map"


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

    def save(self, path: str | os.PathLike) -> "Report":
        path = check_report_path(path)
        with staged(path.parent) as scratch:
            (scratch / path.name).write_bytes(self.html.encode())
        return replace(self, path=path)


def check_report_path(path: str | os.PathLike) -> Path:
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
    scatter: Map,
    results: Sequence[Included],
    settings: ReportSettings,
    messages: Sequence[str] = (),
    behind: Map | None = None,
) -> Report:
    """messages: those of the map's making. behind: the map that it was placed in."""
    redactor = Redactor()
    steps = methods.steps_in(scatter.provenance, redactor, *_MAP_STEPS)
    with muted():
        members = Members(replace(scatter, columns=redactor.table(scatter.columns)))
    sections: list[dict[str, Any]] = []
    for one in results:
        section = section_of(one.result, redactor)
        own = methods.steps_in(one.result.provenance, redactor, section.step)
        steps += [step for step in own if step not in steps]
        notes = _notes(one.messages, section.finding, redactor)
        sections.append(vars(section) | section.pictures() | {"notes": notes})
    used = dict(steps)
    parts = {
        "version": __version__,
        "title": settings.title or methods.input_name(used.get("fields", {})) or "Morse Atlas",
        "subtitle": title_of(len(scatter), scatter.provenance),
        "findings": map_findings(members.columns, scatter.provenance),
        "sections": sections,
        "methods": methods.paragraph(steps),
        "settings": methods.settings_table(steps),
        "fingerprint": scatter.provenance.fingerprint,
        "notes": _notes(messages, " ".join(s["finding"] for s in sections), redactor),
    }
    shown = [one.result for one in results]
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
