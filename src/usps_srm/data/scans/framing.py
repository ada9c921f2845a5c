"""Ink scaled, thickened and centred as a run's training digits are.

USPS's digits fill their square, and MNIST's leave a margin and are centred by their mass. So the
framing is measured on the training digits, not assumed.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image
from scipy import ndimage

from usps_srm.data.digits import SIDE

FINE = 8 * SIDE  # the side of the square on which lengths are measured and the ink is placed
SAMPLE = 500  # training digits that are measured


@dataclass(frozen=True)
class Framing:
    size: float  # the longer side of the ink's box
    least: np.ndarray  # (2,): the height and width of the box, which few digits go below
    most: np.ndarray  # (2,): or above
    stroke: float  # its width
    by_mass: bool  # whether it is the centre of mass that lies in one place, or that of the box
    centre: np.ndarray  # (2,)
    resolution: int  # digits that were enlarged to 16x16 are blurred
    sign: int  # of ink; -1 if the run kept its images dark on light

    @classmethod
    def measure(cls, images: np.ndarray, source_side: int) -> Self:
        """`images` is (n, 16, 16) in [-1, 1]."""
        images = images[:: len(images) // SAMPLE + 1]
        sign = -1 if np.median(images[:, [0, 0, -1, -1], [0, -1, 0, -1]]) > 0 else 1
        inks = [_resized((sign * image + 1) / 2, (FINE, FINE)) for image in images if np.ptp(image)]
        boxes = np.array([_box(ink) for ink in inks])  # (n, start or stop, axis)
        sizes = boxes[:, 1] - boxes[:, 0]
        by_box, by_mass = boxes.mean(axis=1), np.array([_mass_centre(ink) for ink in inks])
        is_by_mass = bool(by_mass.std(axis=0).sum() < by_box.std(axis=0).sum())
        return cls(
            size=np.median(sizes.max(axis=1)),
            least=np.percentile(sizes, 1, axis=0),
            most=np.percentile(sizes, 99, axis=0),
            stroke=float(np.median([_stroke_width(ink) for ink in inks])),
            by_mass=is_by_mass,
            centre=np.median(by_mass if is_by_mass else by_box, axis=0),
            resolution=min(source_side, SIDE),
            sign=sign,
        )

    def frame(self, ink: np.ndarray) -> np.ndarray:
        """(height, width) from 0 to 1 -> (16, 16) in [-1, 1]."""
        ink = _cropped(self._thickened(_scaled(ink, self.size)))
        shape = np.clip(np.multiply(ink.shape, self.size / max(ink.shape)), self.least, self.most)
        ink = _resized(ink, shape.round())
        middle = _mass_centre(ink) if self.by_mass else np.divide(ink.shape, 2)
        top, left = np.clip(self.centre - middle, 0, FINE - np.array(ink.shape)).round().astype(int)
        square = Image.new("F", (FINE, FINE))
        square.paste(Image.fromarray(ink), (left, top))
        coarse = square.resize((self.resolution, self.resolution), Image.Resampling.BOX)
        return self.sign * (2 * _resized(np.asarray(coarse), (SIDE, SIDE)) - 1)

    def _thickened(self, ink: np.ndarray) -> np.ndarray:
        """A pen's line on a page would fade to nothing at 16x16."""
        # The box grows with the stroke, and both are then scaled back.
        missing = (self.stroke - _stroke_width(ink)) / max(1 - self.stroke / self.size, 0.5)
        if missing < 1:
            return ink
        ink = np.pad(ink, math.ceil(missing))
        distance = ndimage.distance_transform_edt(~_solid(ink))
        return np.maximum(ink, np.clip(missing / 2 + 1 - distance, 0, 1))


# For a run that trains on raw scans: digits fill their square, with USPS's usual stroke.
STANDARD = Framing(FINE, np.ones(2), np.full(2, FINE), 18.5, False, np.full(2, FINE / 2), SIDE, 1)


def _scaled(ink: np.ndarray, size: float) -> np.ndarray:
    """To that longer side. Lines are first made wide enough to survive it."""
    factor = max(ink.shape) / size
    if factor > 1 and _stroke_width(ink) < 2 * factor:
        width = math.ceil(2 * factor)
        ink = ndimage.maximum_filter(np.pad(ink, width), width)
    fine = _cropped(_resized(ink, np.divide(ink.shape, factor).round()))
    return _resized(fine, np.multiply(fine.shape, size / max(fine.shape)).round())


def _resized(ink: np.ndarray, shape: np.ndarray | tuple[int, int]) -> np.ndarray:
    height, width = (max(1, int(length)) for length in shape)
    picture = Image.fromarray(ink.astype(np.float32))
    return np.asarray(picture.resize((width, height), Image.Resampling.BILINEAR))


def _solid(ink: np.ndarray) -> np.ndarray:
    return ink >= 0.4 * ink.max()


def _box(ink: np.ndarray) -> np.ndarray:
    places = np.argwhere(_solid(ink))
    return np.array([places.min(axis=0), places.max(axis=0) + 1])


def _cropped(ink: np.ndarray) -> np.ndarray:
    (top, left), (bottom, right) = _box(ink)
    return ink[top:bottom, left:right]


def _mass_centre(ink: np.ndarray) -> np.ndarray:
    return np.array(ndimage.center_of_mass(ink)) + 0.5


def _stroke_width(ink: np.ndarray) -> float:
    """Twice the area over the perimeter. Counted along the axes, that is 4/pi times too long."""
    solid = np.pad(_solid(ink), 1)
    perimeter = (np.diff(solid, axis=0).sum() + np.diff(solid, axis=1).sum()) * math.pi / 4
    return 2 * solid.sum() / perimeter
