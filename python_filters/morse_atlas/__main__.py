"""python -m morse_atlas."""

import sys

from morse_atlas.cli.main import main

sys.exit(main())
