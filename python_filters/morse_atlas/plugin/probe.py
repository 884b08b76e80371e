"""For pvpython: print what ParaView and its Python have."""

import json

from paraview import simple

from morse_atlas.core.survey import MARK, Finding, survey
from morse_atlas.views import TTK_ADVICE
from morse_atlas.views.ttk import load_ttk


def main() -> None:
    findings = [
        Finding("ParaView", "ok", simple.GetParaViewSourceVersion()),
        Finding("plugin", "ok", "loads")
        if hasattr(simple, "ArcRasterizer")
        else Finding("plugin", "MISSING", "It does not load. Run pvpython to see the cause."),
        Finding("TTK", "ok", "loads") if load_ttk() else Finding("TTK", "absent", TTK_ADVICE),
    ]
    print(MARK + json.dumps(findings + survey()))
