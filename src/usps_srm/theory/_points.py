"""The check that every function of a point set starts with."""

import numpy as np
from numpy.typing import ArrayLike


def as_points(points: ArrayLike) -> np.ndarray:
    points = np.asarray(points, dtype=float)
    if points.ndim != 2 or points.size == 0:
        raise ValueError(f"Expected points of shape (count, dimension), got {points.shape}.")
    if not np.isfinite(points).all():
        raise ValueError("Points must be finite.")
    return points
