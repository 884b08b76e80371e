"""Inputs that need no file, such as synth:100. The number counts fields, or runs."""

import re

from morse_atlas.core.fields.collection import Stack
from morse_atlas.core.generators.settings import (
    CylinderSettings,
    GrayScottSettings,
    SyntheticSettings,
)

_NAME = re.compile(r"(synth|flow|tissue|ensemble|plumes|patterns|storms):(\d+)")


def generated(name: str) -> Stack | None:
    if not (match := _NAME.fullmatch(name)):
        return None
    if match[1] == "synth":
        from morse_atlas.core.generators.synthetic import SyntheticStack

        return SyntheticStack(SyntheticSettings(count=int(match[2])))
    if match[1] == "tissue":
        from morse_atlas.core.generators.tissue import TissueStack

        return TissueStack(int(match[2]))
    if match[1] == "ensemble":
        from morse_atlas.core.generators.ensemble import EnsembleStack

        return EnsembleStack(int(match[2]))
    if match[1] == "plumes":
        from morse_atlas.core.generators.plumes import PlumeStack

        return PlumeStack(int(match[2]))
    if match[1] == "patterns":
        from morse_atlas.core.generators.gray_scott import GrayScottStack

        return GrayScottStack(GrayScottSettings(count=int(match[2])))
    if match[1] == "storms":
        from morse_atlas.core.findings.storms import StormStack

        return StormStack(int(match[2]))
    from morse_atlas.core.generators.cylinder import cylinder_flow

    return cylinder_flow(CylinderSettings(count=int(match[2]))).stacks[0]
