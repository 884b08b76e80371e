"""The packages are declared once, in pyproject.toml."""

import pytest

from morse_atlas.core.survey import LIBRARIES, NEEDED, survey
from tests.support import ROOT


def test_doctor_reads_what_pyproject_declares():
    tomllib = pytest.importorskip("tomllib", reason="needs Python 3.11")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert [LIBRARIES[package].requirement for package in NEEDED] == project["dependencies"]
    extras = {extra: [requirement] for _, requirement, extra in LIBRARIES.values() if extra}
    assert extras == project["optional-dependencies"]


@pytest.mark.parametrize(("version", "state"), [("1.4.2", "TOO OLD"), ("1.10.0rc1", "ok")])
def test_doctor_compares_versions(monkeypatch, version, state):
    monkeypatch.setattr("sklearn.__version__", version)
    monkeypatch.setattr("morse_atlas.core.survey.LIBRARIES", {"it": LIBRARIES["scikit-learn"]})
    (finding,) = [finding for finding in survey() if finding.name == "it"]
    assert finding.state == state and ("scikit-learn>=1.5" in finding.detail) == finding.is_fault
