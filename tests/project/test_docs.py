"""The manual's examples run: `python` and `sh` blocks. `console` and `py` blocks are only shown."""

import re
import subprocess
import sys

import pytest

from tests.support import ROOT

PAGES = sorted((ROOT / "docs").rglob("*.md"))


def blocks(page, language):
    return re.findall(
        f"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def test_python_examples_run(pvpython, tmp_path):
    """One process serves all pages, each of which has a folder and a namespace of its own."""
    for page in PAGES:
        (tmp_path / page.stem).mkdir()
        (tmp_path / page.stem / "page.py").write_text("\n".join(blocks(page, "python")), "utf-8")
    script = f"""
import os, runpy
for page in {[str(tmp_path / page.stem) for page in PAGES]}:
    os.chdir(page)
    runpy.run_path(os.path.abspath("page.py"))
"""
    assert pvpython(script).returncode == 0


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda p: p.stem)
def test_shell_examples_run(page, shell, tmp_path):
    shell("\n".join(blocks(page, "sh")))
    assert [*tmp_path.iterdir()]


@pytest.mark.parametrize(
    "script", sorted((ROOT / "state_files").glob("*.py")), ids=lambda p: p.stem
)
def test_a_states_page_shows_its_script(script):
    assert script.read_text("utf-8") in blocks(ROOT / "docs/states.md", "py")


@pytest.mark.parametrize(
    ("tool", "page"), [("build_reference", "filters"), ("build_python_reference", "python")]
)
def test_the_reference_is_current(tool, page):
    printed = subprocess.check_output([sys.executable, ROOT / f"tools/{tool}.py"])
    assert printed == (ROOT / f"docs/{page}.md").read_bytes()


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_links_lead_somewhere():
    for page in [*PAGES, *ROOT.glob("*.md"), *ROOT.glob("models/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {name}#{anchor}"
