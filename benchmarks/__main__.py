"""./run benchmark [NAME...]: the named benchmarks; by default, all that time a feature."""

import sys
from importlib import import_module
from pathlib import Path

names = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if "\ndef main(" in path.read_text()
)
TIMINGS = (
    "arc_speed track_speed volume_speed model_speed denoise_speed analysis_speed report_speed"
    " paper_route whole_job interfaces scale"
)
asked = sys.argv[1:] or TIMINGS.split()
if not set(asked) <= set(names):
    sys.exit(f"The benchmarks are: {' '.join(names)}")
for name in asked:
    print(f"\n## {name}\n", flush=True)
    import_module(f"benchmarks.{name}").main()
