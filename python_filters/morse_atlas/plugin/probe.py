"""Run by morse-atlas doctor inside pvpython, where loading the plugin has made this importable."""

import json

from paraview import simple

from morse_atlas.core.survey import MARK, survey

findings = [("ParaView", "ok", simple.GetParaViewSourceVersion())]
if hasattr(simple, "ArcRasterizer"):
    findings.append(("plugin", "ok", "loads"))
else:
    findings.append(("plugin", "MISSING", "It does not load. Run pvpython to see the cause."))

from morse_atlas.views.ttk import TTK_ADVICE, load_ttk  # noqa: E402

findings.append(("TTK", "ok", "loads") if load_ttk() else ("TTK", "absent", TTK_ADVICE))
print(MARK + json.dumps(findings + survey()))
