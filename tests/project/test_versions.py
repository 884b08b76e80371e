"""The oldest versions are declared, checked and tried alike."""

import re

import pytest

from morse_atlas.core.survey import NEEDED, OPTIONAL, requirement, survey
from tests.support import ROOT


def test_pyproject_declares_what_doctor_checks():
    declared = re.findall(r'"([\w-]+[>=]=[\d.]+)"', (ROOT / "pyproject.toml").read_text("utf-8"))
    assert sorted(declared) == sorted(map(requirement, NEEDED | OPTIONAL))


def test_the_oldest_environment_holds_exactly_those_versions():
    text = (ROOT / "environments/oldest.yml").read_text("utf-8").replace("pytorch=", "torch==")
    pinned = dict(re.findall(r"- ([\w-]+)==([\d.]+)", text))
    pinned["dionysus"] = OPTIONAL[
        "dionysus"
    ].oldest  # Its one version has no wheel for Python 3.10.
    assert pinned == {name: library.oldest for name, library in (NEEDED | OPTIONAL).items()}


@pytest.mark.parametrize(("version", "state"), [("1.4.2", "TOO OLD"), ("1.10.0rc1", "ok")])
def test_doctor_compares_versions(monkeypatch, version, state):
    monkeypatch.setattr("sklearn.__version__", version)
    monkeypatch.setattr("morse_atlas.core.survey.OPTIONAL", {})
    (finding,) = [finding for finding in survey() if finding.name == "scikit-learn"]
    assert finding.state == state and ("scikit-learn>=1.5" in finding.detail) == finding.is_fault
