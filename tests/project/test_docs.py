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


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.stem
    )


@pages_with("python")
def test_python_examples_run(page, pvpython):
    assert pvpython("\n".join(blocks(page, "python"))).returncode == 0


@pages_with("sh")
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
