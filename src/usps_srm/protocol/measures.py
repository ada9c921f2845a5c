"""What the period reported besides the test error: squared error, and error after rejection."""

import numpy as np

TARGET_PCT = 1.0  # the error that rejection is to leave


def mean_squared_error(scores: np.ndarray, labels: np.ndarray) -> float:
    """Over digits and outputs, against targets of +/-1. `scores` is (..., n, classes)."""
    targets = np.where(labels[:, None] == np.arange(scores.shape[-1]), 1, -1)
    return float(np.square(scores - targets).mean())


def error_after_rejecting(wrong: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """(seeds, n) -> (n,): entry j is the error among the rest when the j least sure are refused.

    It is the mean over seeds. Equally sure digits are refused in random order, on average.
    """
    errors_left = []
    for own_wrong, own_confidence in zip(wrong, confidence, strict=True):
        _, group, counts = np.unique(own_confidence, return_inverse=True, return_counts=True)
        least_sure_first = np.repeat(np.bincount(group, own_wrong) / counts, counts)
        errors_left.append(least_sure_first[::-1].cumsum()[::-1])
    return np.mean(errors_left, axis=0) / np.arange(wrong.shape[1], 0, -1)


def rejection_pct(wrong: np.ndarray, confidence: np.ndarray) -> float:
    """The least rejection that meets the target, or NaN if none does."""
    error = 100 * error_after_rejecting(wrong, confidence)
    enough = np.flatnonzero(error.round(9) <= TARGET_PCT)
    return float(100 * enough[0] / len(error)) if len(enough) else np.nan
