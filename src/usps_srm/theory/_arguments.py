"""Checks of the bounds' arguments. Each gives an array of floats, or raises `ValueError`."""

import numpy as np
from numpy.typing import ArrayLike


def positive(name: str, values: ArrayLike) -> np.ndarray:
    values = np.asarray(values, dtype=float)
    return _require(name, values, np.isfinite(values) & (values > 0), "finite and above 0")


def not_negative(name: str, values: ArrayLike) -> np.ndarray:
    values = np.asarray(values, dtype=float)
    return _require(name, values, np.isfinite(values) & (values >= 0), "finite and at least 0")


def chance(name: str, values: ArrayLike) -> np.ndarray:
    values = np.asarray(values, dtype=float)
    return _require(name, values, (values > 0) & (values < 1), "strictly between 0 and 1")


def fraction(name: str, values: ArrayLike) -> np.ndarray:
    values = np.asarray(values, dtype=float)
    return _require(name, values, (values >= 0) & (values <= 1), "a fraction from 0 to 1")


def count_among(name: str, values: ArrayLike, n: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    values, n = np.broadcast_arrays(np.asarray(values, dtype=float), positive("n", n))
    is_count = (values == values.round()) & (values >= 0) & (values <= n)
    return _require(name, values, is_count, "a whole number from 0 to n"), n


def _require(name: str, values: np.ndarray, is_valid: np.ndarray, rule: str) -> np.ndarray:
    if not is_valid.all():
        raise ValueError(f"{name} must be {rule}, got {values[~is_valid][0]:g}.")
    return values
