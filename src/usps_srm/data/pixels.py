"""Raw pixels of any scale and square size, turned into the learners' 16x16 images."""

import math

import numpy as np
from PIL import Image

from usps_srm.common.errors import UserError
from usps_srm.data.digits import SIDE
from usps_srm.data.examples import square_side

PixelRange = tuple[float, float]  # the values of (background, full ink)

# USPS's own precision. It drops the rounding noise by which forms of the same digits differ.
DECIMALS = 3
_PIXELS_PER_CHUNK = 1 << 22


def to_images(pixels: np.ndarray, pixel_range: PixelRange) -> np.ndarray:
    """(n, s*s) or (n, s, s) -> (n, 16, 16) float32, background -1 and ink 1, clipped to those."""
    background, ink = checked_range(pixel_range)
    squares = as_squares("The images", np.asarray(pixels))
    images = np.empty((len(squares), SIDE, SIDE), np.float32)
    step = max(1, _PIXELS_PER_CHUNK // squares.shape[1] ** 2)
    for start in range(0, len(squares), step):
        chunk = squares[start : start + step].astype(np.float64)
        if not np.isfinite(chunk).all():
            raise UserError("The images hold a missing or non-finite pixel.")
        scaled = np.clip(2 * (chunk - background) / (ink - background) - 1, -1, 1).round(DECIMALS)
        images[start : start + step] = scaled if len(scaled[0]) == SIDE else [*map(resize, scaled)]
    images += 0.0  # -0.0 becomes 0.0, so that equal images have equal bytes
    return images


def resize(image: np.ndarray) -> np.ndarray:
    """(s, s) -> (16, 16). Pillow's bilinear filter averages as it shrinks and never overshoots."""
    picture = Image.fromarray(image.astype(np.float32))
    return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR))


def as_squares(name: str, pixels: np.ndarray) -> np.ndarray:
    """(n, s*s) or (n, s, s), with or without an axis for one channel -> (n, s, s)."""
    shape = [length for length in pixels.shape[1:] if length != 1]
    if len(shape) not in (1, 2) or shape[0] != shape[-1]:
        raise UserError(
            f"{name}: an array of shape {pixels.shape} does not hold square grey images. "
            "Expected (n, side, side) or (n, side*side)."
        )
    side = square_side(name, math.prod(shape))
    return pixels.reshape(len(pixels), side, side)


def checked_range(pixel_range: PixelRange) -> PixelRange:
    values = [float(value) for value in pixel_range]
    if len(values) != 2 or values[0] == values[1] or not np.isfinite(values).all():
        raise UserError(f"pixel_range must be two different finite numbers, not {values}.")
    return values[0], values[1]
