"""The panel edits unchecked values, and a script the checked ones."""


def test_only_the_panel_is_offered_a_threshold(pv):
    arcs = pv.ArcRasterizer(Input=pv.SyntheticFields(Count=2, Size=64))
    mode, threshold = (arcs.SMProxy.GetProperty(name) for name in ("ThresholdMode", "Threshold"))
    mode.SetUncheckedElement(0, "Absolute")
    assert threshold.GetUncheckedElement(0) > 0 == arcs.Threshold
    mode.SetUncheckedElement(0, "Auto")
    assert threshold.GetUncheckedElement(0) == 0
    arcs.ThresholdMode = "Absolute"
    assert threshold.GetUncheckedElement(0) == 0 == arcs.Threshold
