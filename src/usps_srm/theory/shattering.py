"""Section 5 and the notes: which small point sets linear rules shatter, by trying every labelling.

A margin is the distance from the hyperplane to the nearest point: half the width of the gap.
"""

from itertools import combinations, product

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls

from usps_srm.theory._points import as_points

__all__ = ["shatters", "vc_dimension", "widest_margin"]

MOST_POINTS = 14  # the work at least doubles with each
ROUNDING = 1e-9  # lengths that differ by less than this share count as equal


def widest_margin(points: ArrayLike, labels: ArrayLike) -> float:
    """Half the distance between the convex hulls of the points labelled 0 and those labelled 1.

    It is 0 if no hyperplane separates them, and infinite if all have one label.
    """
    points, labels = as_points(points), np.asarray(labels)
    if labels.shape != (len(points),) or not np.isin(labels, (0, 1)).all():
        raise ValueError(f"Expected {len(points)} labels, each 0 or 1.")
    ones, zeros = points[labels == 1], points[labels == 0]
    if len(ones) == 0 or len(zeros) == 0:
        return np.inf
    differences = (ones[:, None] - zeros).reshape(-1, points.shape[1])
    return _distance_from_origin_to_hull(differences) / 2


def shatters(points: ArrayLike, margin: float = 0.0) -> bool:
    """Whether every labelling of the points is separated by a hyperplane with this margin."""
    points = _few_points(points)
    if not margin >= 0:
        raise ValueError(f"margin must be at least 0, got {margin}.")
    # Swapping the classes changes nothing, so the first label can stay 0.
    labellings = ((0, *rest) for rest in product((0, 1), repeat=len(points) - 1))
    widest = (widest_margin(points, labels) for labels in labellings)
    return all(found > 0 and found >= margin * (1 - ROUNDING) for found in widest)


def vc_dimension(points: ArrayLike, margin: float = 0.0) -> int:
    """The notes' VC dimension over a data set: the size of its largest shattered subset."""
    points = _few_points(points)
    for size in range(1, len(points) + 1):
        if not any(shatters(subset, margin) for subset in combinations(points, size)):
            return size - 1
    return len(points)


def _distance_from_origin_to_hull(corners: np.ndarray) -> float:
    scale = np.abs(corners).max()
    if scale == 0:
        return 0.0
    # Minimising |corners' u|^2 + (sum u - 1)^2 over u >= 0 gives the nearest point's convex
    # weights times a constant, and an active-set solver finds them exactly.
    system = np.vstack([corners.T / scale, np.ones(len(corners))])
    weights, _ = nnls(system, np.append(np.zeros(corners.shape[1]), 1))
    distance = float(np.linalg.norm(weights @ corners) / weights.sum())
    return distance if distance > ROUNDING * scale else 0.0


def _few_points(points: ArrayLike) -> np.ndarray:
    points = as_points(points)
    if len(points) > MOST_POINTS:
        raise ValueError(f"Shattering takes at most {MOST_POINTS} points, got {len(points)}.")
    return points
