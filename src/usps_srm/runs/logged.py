"""Seed 0 of a row, from the copies of its files that a logged model holds."""

import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np

from usps_srm.data.digits import as_rows
from usps_srm.data.pixels import to_images
from usps_srm.data.spreadsheet import as_text
from usps_srm.runs.models import class_scores, from_files
from usps_srm.runs.records import DataSummary


def load_reader(
    fit: Path, summary: Path, train: Path | None = None, base: Path | None = None
) -> Callable[[np.ndarray], np.ndarray]:
    """Raw pixels, (n, side*side) or (n, side, side) -> classes as predictions.csv has them."""
    data, model = DataSummary.load(summary), from_files(fit, 0, train, base)
    classes = np.array([as_text(name) for name in data.classes])
    low, high = sorted(data.pixel_range)

    def read(pixels: np.ndarray) -> np.ndarray:
        images = to_images(pixels, data.pixel_range)
        if (abs(pixels - (low + high) / 2) > 0.51 * (high - low)).any():
            warnings.warn(f"Pixels outside {low:g} to {high:g} were clipped.", stacklevel=1)
        return classes[class_scores(model, as_rows(images)).argmax(axis=1)]

    return read
