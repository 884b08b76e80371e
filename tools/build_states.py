"""Make each state's .pvsm and .png from its script: build_states.py [NAME...]. Needs a display."""

import subprocess
import sys

from morse_atlas.cli.launch import CAPTURE, plugin_environment, program
from morse_atlas.core.storage import shipped
from morse_atlas.views import TTK_ADVICE

folder = shipped("state_files")
for script in sorted(folder.rglob("*.py")):
    if sys.argv[1:] and script.stem not in sys.argv[1:]:
        continue
    suffixes = [".pvsm", ".png"] if script.parent == folder else [".pvsm"]
    command = [program("pvpython"), CAPTURE, script, *map(script.with_suffix, suffixes)]
    done = subprocess.run(command, env=plugin_environment(), capture_output=True, text=True)
    if TTK_ADVICE in done.stderr:
        print(f"{script.stem}: kept as it is, since this ParaView has no TTK")
    elif done.returncode:
        sys.exit(f"{script.stem}: {done.stderr}")
    else:
        print(f"{script.stem}: made", flush=True)
