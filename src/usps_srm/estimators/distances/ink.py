"""Images as ink, 0 for the background and 1 for a full stroke, and the slopes of that ink."""

import numpy as np
from scipy.ndimage import correlate1d, gaussian_filter

from usps_srm.data.digits import BACKGROUND

DIFFERENCE = [-1 / 2, 0, 1 / 2]
AVERAGE = [1 / 4, 1 / 2, 1 / 4]


def ink(images: np.ndarray, border: int = 0) -> np.ndarray:
    """Digits touch their frame, so only a `border` shows the outer side of every stroke."""
    return np.pad((images - BACKGROUND) / 2, [(0, 0), (border, border), (border, border)])


def blur(maps: np.ndarray, sigma: float) -> np.ndarray:
    return gaussian_filter(maps, sigma, mode="constant", axes=(-2, -1))


def slopes(maps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Across and down."""
    return _filter(maps, DIFFERENCE, axis=-1), _filter(maps, DIFFERENCE, axis=-2)


def sobel(maps: np.ndarray) -> np.ndarray:
    """(n, h, w) -> (n, 2, h, w): each slope, averaged along the edge that it shows."""
    across, down = slopes(maps)
    return np.stack([_filter(across, AVERAGE, axis=-2), _filter(down, AVERAGE, axis=-1)], axis=1)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """Along the last axis. A blank stays blank."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-6)


def _filter(maps: np.ndarray, weights: list[float], axis: int) -> np.ndarray:
    return correlate1d(maps, weights, axis, mode="constant")
