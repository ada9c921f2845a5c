"""Seed 0 of a row, from the copies of its files that a logged model holds."""

import math
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.digits import SIDE, as_rows, load_test_images
from usps_srm.data.pixels import as_squares, to_images
from usps_srm.data.spreadsheet import as_text
from usps_srm.protocol.fits import Fits
from usps_srm.protocol.records import DataSummary
from usps_srm.runs.models import Part, check_answers, class_scores, raw_appearance, rebuild

_ADVICE = "If they are as you mean them, start the process with USPS_SRM_UNCHECKED_IMAGES=1."


def load_reader(folder: Path) -> Callable[[np.ndarray], np.ndarray]:
    """Raw pixels of one digit or of many -> classes, as predictions.csv has them.

    `tracking.packing` fills the folder.
    """
    data = DataSummary.load(folder / "summary.json")
    part = _part(folder / "fit.npz")
    model = rebuild(part, folder / "train.npz")
    if (test_images := folder / "test_images.npz").exists():
        check_answers(model, part, as_rows(load_test_images(test_images)), "METHOD")
    classes = np.array([as_text(name) for name in data.classes])
    low, high = sorted(data.pixel_range)
    appearance = raw_appearance(data, folder / "train.npz")

    def read(pixels: np.ndarray) -> np.ndarray:
        squares = as_squares("The input", _as_batch(pixels, data.source_side))
        images = to_images(squares, data.pixel_range)
        if appearance:
            appearance.check(squares, "The input", _ADVICE)
        if (abs(pixels - (low + high) / 2) > 0.51 * (high - low)).any():
            warnings.warn(f"Pixels outside {low:g} to {high:g} were clipped.", stacklevel=1)
        return classes[class_scores(model, as_rows(images)).argmax(axis=1)]

    return read


def _part(fit: Path) -> Part:
    """A user's code lies beside its fit, in a folder of the same name."""
    places = [*fit.parent.glob("base.npz"), *fit.parent.glob("members/*/fit.npz")]
    bases = {place.parent.name: _part(place) for place in places if place != fit}
    return Part(Fits.load(fit), 0, fit.with_suffix(""), bases)


def _as_batch(pixels: np.ndarray, side: int) -> np.ndarray:
    """A square array is one picture, unless its rows are as long as a known size of digit."""
    if pixels.ndim != 2 or len(pixels) != pixels.shape[1]:
        return pixels[None] if pixels.ndim == 1 else pixels
    n = len(pixels)
    if n in (side**2, SIDE**2):
        return pixels
    if n not in (side, SIDE) and math.isqrt(n) ** 2 == n:
        raise UserError(
            f"an array of shape ({n}, {n}) may be one picture or {n} rows of pixels. "
            "Give it the shape (digits, side, side)."
        )
    return pixels[None]
