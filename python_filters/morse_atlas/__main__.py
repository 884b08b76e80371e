"""python -m morse_atlas."""

from morse_atlas.cli.main import as_process

as_process()
