"""Dice between the grid path's simplified arcs and TTK's. Needs TTK in ParaView."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from paraview import simple

from benchmarks.measure import print_table, real_data
from morse_atlas.readers.arc_stacks import arc_stack_of
from morse_atlas.views.scene import port
from morse_atlas.views.ttk import require_ttk


def _images(proxy: Any) -> np.ndarray:
    proxy.UpdatePipeline()
    return arc_stack_of(proxy.GetClientSideObject().GetOutputDataObject(0))[0]


def _row(name: str, fields: Any, threshold: float) -> tuple[Any, ...]:
    simplified = simple.TTKTopologicalSimplificationByPersistence(
        Input=port(fields, "Fields"),
        InputArray=["POINTS", "Field"],
        PersistenceThreshold=threshold,
        ThresholdIsAbsolute=1,
        DebugLevel=0,
    )
    morse = simple.TTKMorseSmaleComplex(
        Input=simplified, ScalarField=["POINTS", "Field"], DebugLevel=0
    )
    theirs = _images(simple.ArcRasterizer(Input=port(morse, "1-Separatrices")))
    ours = _images(
        simple.ArcRasterizer(Input=fields, ThresholdMode="Absolute", Threshold=threshold)
    )
    shared, either = np.sum(ours & theirs, axis=(1, 2)), np.sum(ours + theirs, axis=(1, 2))
    return (
        name,
        len(ours),
        threshold,
        np.mean(np.where(either, 2 * shared / np.maximum(either, 1), 1)),
    )


def _rows() -> Iterator[tuple[Any, ...]]:
    yield _row("SYNTH", simple.SyntheticFields(Count=150, Seed=77), 0.04)
    if data := real_data():
        for name, folder, crop, count, threshold in [
            ("Vortex street, crops of 50", "vortex_street", 50, 1, 0.01),
            ("Microscopy, crops of 64", "em_tissue/stack2", 64, 20, 30),
        ]:
            crops = simple.FieldCollectionReader(
                FileNames=[str(data / folder)], Crop=crop, CropCount=count
            )
            yield _row(name, crops, threshold)


def main() -> None:
    require_ttk()
    print_table(["Data", "Members", "Threshold", "Mean Dice at 64 x 64"], [*_rows()])
