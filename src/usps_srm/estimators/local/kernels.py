"""Neighbourhoods and the local empirical risk (sections 9 and 10).

`distances` holds |x_i - x_0|, with the training points i along its last axis.
"""

import numpy as np
from numpy.typing import ArrayLike


def rectangular_kernel(distances: ArrayLike, width: ArrayLike) -> np.ndarray:
    """K_r: 1 within `width` of x_0, else 0."""
    return np.less_equal(distances, width).astype(float)


def gaussian_kernel(distances: ArrayLike, width: ArrayLike) -> np.ndarray:
    """K_g = exp(-(x - x_0)^2 / b^2)."""
    return np.exp(-np.square(np.divide(distances, width)))


def local_empirical_risk(losses: ArrayLike, kernel: ArrayLike) -> np.ndarray:
    """Equation 14, with the normalisation of equation 13 estimated from the same points."""
    return np.multiply(losses, kernel).sum(axis=-1) / np.sum(kernel, axis=-1)


def best_constant(targets: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """The constant that minimises equation 14 under squared loss: the weighted mean.

    With one 0/1 target a class, its largest entry is also the class of least local 0/1 risk.
    `targets` is (points, outputs), `kernel` (queries, points), the result (queries, outputs).
    """
    return kernel @ targets / kernel.sum(axis=-1, keepdims=True)
