import numpy as np
import pytest
from scipy.optimize import nnls
from sklearn.linear_model import Ridge

from usps_srm.theory.capacity import effective_capacity, enclosing_ball, margin_capacity
from usps_srm.theory.shattering import vc_dimension


@pytest.mark.parametrize(
    ("points", "centre", "radius"),
    [
        ([[3, 4], [3, 4]], [3, 4], 0),
        ([[2, 0.5], [0, 0], [4, 0]], [2, 0], 2),  # obtuse: the longest side is a diameter
        ([[0, 0], [6, 0], [3, 4], [3, 1]], [3, 7 / 8], 25 / 8),  # acute: the circumcircle
        (np.eye(30), np.full(30, 1 / 30), np.sqrt(29 / 30)),
    ],
)
def test_enclosing_ball_of_known_shapes(points, centre, radius):
    found_centre, found_radius = enclosing_ball(points)
    assert found_centre == pytest.approx(centre, abs=1e-6)
    assert found_radius == pytest.approx(radius, abs=1e-6)


@pytest.mark.parametrize("dimension", [1, 2, 10, 100])
def test_the_centre_lies_in_the_hull_of_the_points_that_touch_the_ball(dimension):
    """Which is true of the smallest enclosing ball, and of no other."""
    points = np.random.default_rng(dimension).exponential(size=(300, dimension))
    centre, radius = enclosing_ball(points)
    distances = np.linalg.norm(points - centre, axis=1)
    touching = points[distances > radius * (1 - 1e-5)]
    _, residual = nnls(np.vstack([touching.T, np.ones(len(touching))]), np.append(centre, 1))
    assert distances.max() <= radius
    assert residual < 1e-6


def test_margin_capacity_values():
    assert [margin_capacity(3, margin, 20) for margin in (0, 0.1, 1, 2, 5)] == [21, 21, 10, 4, 2]


@pytest.mark.parametrize("seed", range(5))
def test_margin_capacity_is_never_below_what_is_shattered(seed):
    rng = np.random.default_rng(seed)
    points = np.eye(6) + 0.05 * rng.normal(size=(6, 6))  # near the shape that meets the bound
    _, radius = enclosing_ball(points)
    for margin in rng.uniform(0.35, 0.75, 4):
        assert vc_dimension(points, margin) <= margin_capacity(radius, margin, 6)


@pytest.mark.parametrize("gamma", [0.001, 0.3, 20])
def test_effective_capacity_is_the_trace_of_the_ridge_smoother(gamma):
    inputs = np.random.default_rng(0).normal(size=(40, 7)) * np.arange(1, 8)
    smoother = Ridge(alpha=40 * gamma, fit_intercept=False).fit(inputs, np.eye(40)).predict(inputs)
    assert effective_capacity(inputs, gamma) == pytest.approx(np.trace(smoother))


def test_effective_capacity_without_decay_is_the_rank():
    rng = np.random.default_rng(0)
    assert effective_capacity(rng.normal(size=(50, 3)) @ rng.normal(size=(3, 20)), 0) == 3
    assert effective_capacity(np.zeros((5, 2)), 0) == 0


@pytest.mark.parametrize(
    "call",
    [
        lambda: margin_capacity(-1, 1, 2),
        lambda: margin_capacity(1, np.nan, 2),
        lambda: margin_capacity(1, 1, 0),
        lambda: effective_capacity(np.eye(2), -1),
        lambda: enclosing_ball(np.empty((0, 2))),
    ],
)
def test_bad_arguments(call):
    with pytest.raises(ValueError, match="got"):
        call()
