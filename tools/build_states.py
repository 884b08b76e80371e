"""Make each state's .pvsm and .png from its script: build_states.py [NAME...]. Needs a display."""

import sys
from pathlib import Path

from PIL import Image

from morse_atlas.cli.launch import in_pvpython
from morse_atlas.core.files import shipped
from morse_atlas.views import TTK_ADVICE


def shrink(path: Path) -> None:
    """To 256 colours, a third of the bytes that every remake adds to the history."""
    picture = Image.open(path).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=20_000).save(path, optimize=True)


folder = shipped("state_files")
for script in sorted(folder.rglob("*.py")):
    if sys.argv[1:] and script.stem not in sys.argv[1:]:
        continue
    suffixes = [".pvsm", ".png"] if script.parent == folder else [".pvsm"]
    targets = map(script.with_suffix, suffixes)
    done = in_pvpython("morse_atlas.views.capture", script, *targets, capture_output=True)
    if TTK_ADVICE in done.stderr:
        print(f"{script.stem}: kept as it is, since this ParaView has no TTK")
    elif done.returncode:
        sys.exit(f"{script.stem}: {done.stderr}")
    else:
        if ".png" in suffixes:
            shrink(script.with_suffix(".png"))
        print(f"{script.stem}: made", flush=True)
