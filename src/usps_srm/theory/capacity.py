"""The capacity of a linear machine that is held back by a margin or by weight decay."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import LinearConstraint, minimize

from usps_srm.theory._points import as_points

__all__ = ["effective_capacity", "enclosing_ball", "margin_capacity"]


def margin_capacity(radius: float, margin: float, dimension: int) -> int:
    """h <= min(ceil(R^2 / margin^2), dimension) + 1, for points in a ball of radius R.

    The margin is the distance from the hyperplane to the nearest point. A risk bound that uses
    this h must count every point inside the margin as an error.
    """
    if not (0 <= radius < math.inf and margin >= 0 and dimension >= 1):
        raise ValueError(
            "Expected a finite radius >= 0, margin >= 0 and dimension >= 1, "
            f"got {radius}, {margin} and {dimension}."
        )
    if radius >= margin * math.sqrt(dimension):
        return dimension + 1
    return math.ceil((radius / margin) ** 2) + 1


def effective_capacity(inputs: ArrayLike, gamma: float) -> float:
    """sum lambda / (lambda + gamma) over the eigenvalues of X'X / n (Guyon et al., NIPS 4).

    It estimates h for a linear machine that minimises mean squared error + gamma |w|^2 on inputs
    X of shape (n, dimension). For a machine with a free bias, centre the inputs and add 1.
    """
    inputs = as_points(inputs)
    if not gamma >= 0:
        raise ValueError(f"gamma must be at least 0, got {gamma}.")
    eigenvalues = np.linalg.eigvalsh(inputs.T @ inputs / len(inputs))
    rounding = eigenvalues.max() * len(eigenvalues) * np.finfo(float).eps
    eigenvalues = eigenvalues[eigenvalues > rounding]  # so that gamma = 0 gives the rank
    return float(np.sum(eigenvalues / (eigenvalues + gamma)))


def enclosing_ball(points: ArrayLike) -> tuple[np.ndarray, float]:
    """The centre and radius of the smallest ball that holds the points.

    Few points touch the ball, so we solve for a growing core of them until no other lies outside.
    The radius is the distance to the farthest point: rounding can only make it too large.
    """
    points = as_points(points)
    core, centre = [0], points[0]
    while True:
        distances = np.linalg.norm(points - centre, axis=1)
        if distances.max() <= distances[core].max():
            return centre, float(distances.max())
        core.append(int(distances.argmax()))
        centre = _centre_of_few(points[core])


def _centre_of_few(points: np.ndarray) -> np.ndarray:
    """The dual problem: the centre is the weighted mean whose weights give the most variance."""
    centred = points - points.mean(axis=0)
    gram = centred @ centred.T
    gram /= gram.max()
    solution = minimize(
        lambda weights: weights @ gram @ weights - weights @ gram.diagonal(),
        np.full(len(points), 1 / len(points)),
        jac=lambda weights: 2 * gram @ weights - gram.diagonal(),
        bounds=[(0, 1)] * len(points),
        constraints=LinearConstraint(np.ones(len(points)), 1, 1),
        method="SLSQP",
        options={"ftol": 1e-14, "maxiter": 1000},
    )
    return solution.x @ points
