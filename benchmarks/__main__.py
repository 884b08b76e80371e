"""./run benchmark [NAME...]: the named benchmarks; by default, every feature in every interface."""

import sys
from importlib import import_module
from pathlib import Path

names = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if "\ndef main(" in path.read_text()
)
asked = sys.argv[1:] or ["interfaces"]
if not set(asked) <= set(names):
    sys.exit(f"The benchmarks are: {' '.join(names)}")
for name in asked:
    print(f"\n## {name}\n", flush=True)
    import_module(f"benchmarks.{name}").main()
