"""A committee's vote: the weighted sum of its members' scores."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

LEEWAY = 0.1  # how far from an equal vote we expect a member's best one to lie


def pool(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(members, n, classes) -> (n, classes)."""
    return log_softmax(np.einsum("m,mnc->nc", weights, scores), axis=1)


def fit_weights(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """(members,), from scores of digits that the members have not seen.

    First each member gets the scale on which its scores, alone, are the best log probabilities.
    Then they share out the vote. It stays near equal, as it rests on a few dozen hard digits.
    """
    scores = scores - scores.mean(axis=2, keepdims=True, dtype=float)
    spreads = scores.std(axis=(1, 2))
    scales = 1 / np.where(spreads > 0, spreads, np.inf)
    for member, own in enumerate(scores):
        scales[member] *= _likeliest(scales[member] * own[None], labels, leeway=np.inf)[0]
    return scales * _likeliest(scales[:, None, None] * scores, labels, LEEWAY)


def _likeliest(scores: np.ndarray, labels: np.ndarray, leeway: float) -> np.ndarray:
    """The w >= 0 of least log loss + |w - equal|^2 / (2 leeway^2): a convex problem."""
    members, n, classes = scores.shape
    equal = np.full(members, 1 / members)
    # As if one digit more had been wrong, so that a faultless member's weight is finite.
    targets = (n * np.eye(classes)[labels] + 1 / classes) / (n + 1)

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_p, away = pool(scores, weights), (weights - equal) / leeway
        slope = np.einsum("mnc,nc->m", scores, np.exp(log_p) - targets)
        return away @ away / 2 - np.sum(targets * log_p), slope + away / leeway

    return minimize(loss_and_slope, equal, jac=True, bounds=[(0, None)] * members).x
