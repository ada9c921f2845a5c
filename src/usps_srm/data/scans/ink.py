"""Finding a digit's ink on a page."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

FAINTEST = 16  # of 255: the least step from paper to ink
SMALLEST = 5  # pixels along a mark's longer side
THUMBNAIL = 64  # the side at which the paper's shading is estimated
EDGE = 0.3  # of full ink: where a mark ends
SPECK = 0.01  # of the digit's ink: a mark with less is dirt
NEAR = 0.5  # of the digit's size: a mark within this belongs to it, as the cap of a 5 does

Box = tuple[slice, slice]


@dataclass(frozen=True)
class Ink:
    amounts: np.ndarray  # (height, width), cropped to the digit: 0 is paper and 1 full ink
    left_out: float  # the ink elsewhere on the page, as a share of the digit's


def find_ink(grey: np.ndarray) -> Ink | None:
    """None for a blank page."""
    if min(grey.shape) < 2:
        return None
    some_rows = grey[:: len(grey) // 200 + 1].astype(float)
    noise = np.median(abs(np.diff(some_rows)))
    if _steepest_edge(grey) < np.clip(4 * noise, FAINTEST, 3 * FAINTEST):
        return None
    darkness = _against_paper(grey if _is_dark_on_light(grey) else 255 - grey)
    if (peak := darkness.max()) < FAINTEST:
        return None
    marks, count = ndimage.label(
        darkness > np.clip(4 * noise, EDGE * peak, peak / 2), np.ones((3, 3))
    )
    boxes = ndimage.find_objects(marks)
    masses = np.bincount(marks[marks > 0], darkness[marks > 0], count + 1)[1:]
    masses[_surroundings(boxes, grey.shape) + _rims(marks)] = 0
    if not masses.any():
        return None
    chosen, box = _gather(boxes, masses)
    if _size(box) < min(SMALLEST, max(grey.shape) // 2):
        return None
    rows, columns = (slice(max(span.start - 1, 0), span.stop + 1) for span in box)
    box = rows, columns  # with the stroke's soft edge
    is_digit = np.isin(marks[box], np.array(chosen) + 1)
    amounts = darkness[box] / np.percentile(darkness[box][is_digit], 75)
    amounts = amounts.clip(0, 1) * ndimage.binary_dilation(is_digit, np.ones((3, 3)))
    return Ink(amounts.astype(np.float32), masses.sum() / masses[chosen].sum() - 1)


def _steepest_edge(grey: np.ndarray) -> float:
    """Uneven light and grain make no edge. The step allows for a blurred picture."""
    smooth = ndimage.uniform_filter(grey, 3).astype(np.int16)
    step = max(2, max(grey.shape) // 50)
    return max(abs(s[step:] - s[:-step]).max(initial=0) for s in (smooth, smooth.T))


def _is_dark_on_light(grey: np.ndarray) -> bool:
    """Ink is the rarer. A bold digit may fill half of a tight crop, but not its corners."""
    is_dark = grey < (int(grey.min()) + int(grey.max())) / 2
    if 0.3 < is_dark.mean() < 0.7:
        rim = np.concatenate([is_dark[[0, -1]].ravel(), is_dark[:, [0, -1]].ravel()])
        return rim.mean() + is_dark[[0, 0, -1, -1], [0, -1, 0, -1]].mean() < 1
    return is_dark.mean() < 0.5


def _against_paper(grey: np.ndarray) -> np.ndarray:
    """How much darker each pixel is than the paper around it, which may lie in shadow."""
    small = Image.fromarray(grey).reduce(max(1, max(grey.shape) // THUMBNAIL))
    width = max(*small.size, THUMBNAIL) // 2 + 1  # a closing wipes out whatever is narrower
    paper = Image.fromarray(ndimage.grey_closing(np.asarray(small), width))
    paper = paper.resize(grey.shape[::-1], Image.Resampling.BILINEAR)
    return np.asarray(paper).astype(np.int16) - grey


def _surroundings(boxes: list[Box], shape: tuple[int, ...]) -> list[int]:
    """A desk or a shadow's edge runs along the picture. So does a digit that is cropped tight."""

    def touches(box: Box) -> bool:
        return any(s.start == 0 or s.stop == length for s, length in zip(box, shape, strict=True))

    def runs_along(box: Box) -> bool:
        return any(s.stop - s.start == length for s, length in zip(box, shape, strict=True))

    least = max(2 * SMALLEST, min(shape) / 20)
    has_inner_mark = any(_size(box) >= least and not touches(box) for box in boxes)
    return [i for i, box in enumerate(boxes) if has_inner_mark and runs_along(box)]


def _rims(marks: np.ndarray) -> list[int]:
    """Marks that cover a whole side and keep out of the middle, as no digit does."""
    middle = marks[tuple(slice(length // 3, length - length // 3) for length in marks.shape)]
    sides = marks[0], marks[-1], marks[:, 0], marks[:, -1]
    return [side[0] - 1 for side in sides if side.all() and side[0] not in middle]


def _gather(boxes: list[Box], masses: np.ndarray) -> tuple[list[int], Box]:
    """The heaviest mark, with those near it."""
    chosen = [int(masses.argmax())]
    others = set(np.flatnonzero(masses >= SPECK * masses.max()).tolist()) - {*chosen}
    box = boxes[chosen[0]]
    reach = NEAR * _size(box)
    while near := [i for i in others if _gap(box, boxes[i]) <= reach]:
        chosen, others = chosen + near, others - {*near}
        rows, columns = zip(*(boxes[i] for i in chosen), strict=True)
        box = _joined(rows), _joined(columns)
    return chosen, box


def _size(box: Box) -> int:
    return max(span.stop - span.start for span in box)


def _gap(first: Box, second: Box) -> int:
    return max(max(a.start - b.stop, b.start - a.stop) for a, b in zip(first, second, strict=True))


def _joined(spans: tuple[slice, ...]) -> slice:
    return slice(min(span.start for span in spans), max(span.stop for span in spans))
