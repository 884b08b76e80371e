"""TTK's 1-Separatrices output, and the domain that it lacks, as arc images."""

from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkDataSet
from vtkmodules.vtkCommonExecutionModel import vtkAlgorithmOutput

from morse_atlas.core.arcs.separatrices import Domain, draw_separatrices
from morse_atlas.core.arcs.settings import SEPARATRIX_TYPES, ArcSettings
from morse_atlas.core.errors import AtlasError
from morse_atlas.core.reporting import progress
from morse_atlas.core.tables import Columns, join_rows, numbered
from morse_atlas.filters.ttk_blocks import separatrices_of
from morse_atlas.filters.upstream import connections_upstream, fetcher, source_of, time_steps
from morse_atlas.readers.vtk_data import (
    block_columns,
    dimensions_of,
    is_upside_down,
    leaves,
    points_of,
)


def are_separatrices(data: vtkDataObject) -> bool:
    blocks = [block for _, block in leaves(data, keep_empty=True)]
    return bool(blocks) and all(map(_holds_lines, blocks))


def _holds_lines(block: vtkDataObject) -> bool:
    """A field with no saddle has no separatrices, which is a blank image and no error."""
    is_unstructured = block.IsA("vtkPolyData") or block.IsA("vtkUnstructuredGrid")
    return is_unstructured and (
        block.GetCellData().HasArray("SeparatrixType") or not block.GetNumberOfPoints()
    )


def _morse_smale_upstream(lines: vtkAlgorithmOutput) -> Any:
    is_direct = True
    for link in connections_upstream(lines):
        algorithm = link.GetProducer()
        if algorithm.IsA("ttkMorseSmaleComplex"):
            if not is_direct and len([*leaves(algorithm.GetInputDataObject(0, 0))]) > 1:
                raise AtlasError(
                    "With several blocks, TTK's separatrices are corrupt once another filter has"
                    " read them. Connect 1-Separatrices directly."
                )
            return algorithm
        is_direct &= bool(algorithm.IsA("vtkPVPostFilter"))  # ParaView puts one after each filter.
    return None


def draw_all(
    lines: vtkAlgorithmOutput, domains: vtkAlgorithmOutput | None, settings: ArcSettings
) -> tuple[np.ndarray, Columns]:
    morse_smale = _morse_smale_upstream(lines)
    if not (domains or morse_smale):
        raise AtlasError(
            "Separatrices do not say where their domain ends, and no TTK Morse-Smale Complex is"
            " upstream. Connect the data that they were computed from to the Domain input."
        )
    domains = domains or morse_smale.GetInputConnection(0, 0)
    images, rows, times = [], [], time_steps(lines)
    from_tiff = source_of(domains).IsA("vtkTIFFReader")
    for step, time in enumerate(times):
        blocks = list(leaves(fetcher(lines, time, copy=False)(), keep_empty=True))
        domain_time = time if len(time_steps(domains)) > 1 else None
        grounds = list(leaves(fetcher(domains, domain_time, copy=False)(), keep_empty=True))
        if len(grounds) not in (1, len(blocks)):
            raise AtlasError(
                f"There are {len(blocks)} blocks of separatrices but {len(grounds)} domains."
                " Give one domain for all, or one for each."
            )
        fields = [*leaves(morse_smale.GetInputDataObject(0, 0), True)] if morse_smale else []
        for number, (name, block) in enumerate(blocks):
            progress("Drawing separatrices", step * len(blocks) + number, len(times) * len(blocks))
            ground_name, ground = grounds[number % len(grounds)]
            described = ground if len(grounds) == len(blocks) else block
            row = block_columns(name or ground_name, number, described, alone=len(blocks) == 1)
            row |= {} if time is None else {"Time": time}
            rows.append({column: np.array([value]) for column, value in row.items()})
            if len(fields) > 1 and block.GetNumberOfCells():
                block = separatrices_of(morse_smale, fields[number][1])
            image = _draw(block, ground, settings)
            images.append(image[::-1] if from_tiff or is_upside_down(ground) else image)
    return np.stack(images), numbered(join_rows(rows, [1] * len(rows)), len(rows))


def _draw(lines: vtkDataSet, ground: vtkDataSet, settings: ArcSettings) -> np.ndarray:
    if not lines.GetNumberOfCells():
        return np.zeros(settings.image_shape, np.uint8)
    low, high = np.reshape(ground.GetBounds(), (3, 2)).T
    plane = np.flatnonzero(high - low > 1e-6 * np.max(high - low))
    if len(plane) != 2 or not ground.GetNumberOfPoints():
        raise AtlasError("The domain must be flat, in the XY, XZ or YZ plane. Flatten it first.")
    cells = lines.GetLines() if lines.IsA("vtkPolyData") else lines.GetCells()
    ends = vtk_to_numpy(cells.GetConnectivityArray())
    if len(ends) != 2 * lines.GetNumberOfCells():
        raise AtlasError("Separatrices must be two-point lines. Connect TTK's output as it is.")
    types = vtk_to_numpy(lines.GetCellData().GetArray("SeparatrixType"))
    segments = points_of(lines)[:, plane][
        ends.reshape(-1, 2)[np.isin(types, SEPARATRIX_TYPES[settings.arcs])]
    ]
    samples = tuple(dimensions_of(ground)[plane]) if ground.IsA("vtkImageData") else None
    domain = Domain(tuple(low[plane]), tuple(high[plane]), samples)
    return draw_separatrices(segments, domain, settings.image_shape)
