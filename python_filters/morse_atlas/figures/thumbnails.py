"""Arc images as small pictures on the map, none over another."""

import numpy as np

PAPER, INK = (255, 255, 255), (35, 35, 35)
_FRAME = (150, 150, 150)
_BOLD = np.array([-1, -1, 1, 1]) * 0.2  # Or thin arcs would fall between the screen's pixels.
_MOST_PIXELS = 96
_SPACING = 1.7  # In thumbnail sides, so that the points stay visible between them.


def spaced_rows(positions: np.ndarray, most: int, gap: float = 0) -> list[int]:
    """Farthest-point sampling by the maximum norm, in which squares do or do not overlap."""
    rows: list[int] = []
    room = np.full(len(positions), np.inf)
    row = int(np.argmin(np.abs(positions - np.median(positions, axis=0)).max(axis=1)))
    while len(rows) < most and room[row] > gap:
        rows.append(row)
        room = np.minimum(room, np.abs(positions - positions[row]).max(axis=1))
        row = int(np.argmax(room))
    return rows


def _runs_of(image: np.ndarray) -> np.ndarray:
    """Lit pixels as rectangles (left, bottom, right, top), in a frame from -0.5 to 0.5."""
    step = -(-max(image.shape) // _MOST_PIXELS)
    for axis in (0, 1):
        image = np.maximum.reduceat(image, np.arange(0, image.shape[axis], step), axis)
    y, x = np.nonzero(np.diff(np.pad(image != 0, ((0, 0), (1, 1))), axis=1))
    corners = np.column_stack([x[::2], y[::2], x[1::2], y[::2] + 1]) + _BOLD
    return (corners - np.tile(image.shape[::-1], 2) / 2) / max(image.shape)


def thumbnails(
    positions: np.ndarray, images: np.ndarray, image_rows: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Quads as (quad, corner, xyz), the colour of each, and the row that each belongs to."""
    flat = positions[:, :2]
    side = (np.ptp(flat, axis=0).max() or 1.0) / max(7, 2.3 * most**0.5)
    paper = (
        np.array([-0.5, -0.5, 0.5, 0.5]) * np.tile(images.shape[:0:-1], 2) / max(images.shape[1:])
    )
    # Beside its member's point, which it would hide, and towards the middle, to stay in view.
    inwards = np.where(flat[:, 1] > (flat[:, 1].min() + flat[:, 1].max()) / 2, -1, 1)
    centres = flat + np.outer(inwards, [0, (paper[3] + 0.15) * side])
    quads, colours, owners = [np.empty((0, 4, 3))], [np.empty((0, 3), np.uint8)], [np.empty(0, int)]
    for row in spaced_rows(centres, most, _SPACING * side):
        runs = _runs_of(images[image_rows[row]])
        boxes = np.vstack([paper + np.array([-1, -1, 1, 1]) * 0.025, paper, runs])
        layers = np.minimum(np.arange(len(boxes)), 2)
        corners = boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]] * side + centres[row]
        depth = positions[row, 2:].sum() + (layers + 3) * side / 10
        quads.append(np.dstack([corners, np.repeat(depth[:, np.newaxis], 4, axis=1)]))
        colours.append(np.array([_FRAME, PAPER, INK], np.uint8)[layers])
        owners.append(np.full(len(boxes), row))
    return np.concatenate(quads), np.concatenate(colours), np.concatenate(owners)
