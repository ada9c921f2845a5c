from itertools import product
from math import comb, sqrt

import numpy as np
import pytest
from sklearn.svm import SVC

from usps_srm.theory.shattering import shatters, vc_dimension, widest_margin

TRIANGLE = [[0, 0], [1, 0], [0.5, sqrt(3) / 2]]  # height 0.866, sides 1


@pytest.mark.parametrize("dimension", [1, 2, 3, 4])
@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_linear_rules_shatter_one_point_more_than_the_dimension(dimension, scale):
    points = scale * np.random.default_rng(dimension).normal(size=(dimension + 3, dimension))
    assert vc_dimension(points) == dimension + 1


@pytest.mark.parametrize(("count", "dimension"), [(4, 2), (7, 2), (8, 3), (8, 5)])
def test_separable_labellings_are_as_many_as_general_position_implies(count, dimension):
    points = np.random.default_rng(0).normal(size=(count, dimension))
    found = sum(widest_margin(points, labels) > 0 for labels in product((0, 1), repeat=count))
    assert found == 2 * sum(comb(count - 1, k) for k in range(dimension + 1))


def test_the_cube_has_104_threshold_functions():
    cube = list(product((0, 1), repeat=3))
    assert sum(widest_margin(cube, labels) > 0 for labels in product((0, 1), repeat=8)) == 104


@pytest.mark.parametrize(
    ("margin", "h"), [(0, 3), (sqrt(3) / 4, 3), (0.434, 2), (0.5, 2), (0.501, 1)]
)
def test_the_notes_three_points_lose_capacity_as_the_margin_widens(margin, h):
    assert vc_dimension(TRIANGLE, margin) == h
    assert shatters(TRIANGLE, margin) == (h == 3)


def test_collinear_and_repeated_points():
    assert vc_dimension([[0, 0], [1, 1], [2, 2]]) == 2
    assert vc_dimension([[1, 1], [1, 1]]) == 1


@pytest.mark.parametrize("seed", range(5))
def test_widest_margin_is_the_hard_margin_svms(seed):
    points = np.random.default_rng(seed).normal(size=(12, 4))
    labels = points[:, 0] > np.median(points[:, 0])
    svm = SVC(kernel="linear", C=1e6, tol=1e-8).fit(points, labels)
    assert widest_margin(points, labels) == pytest.approx(1 / np.linalg.norm(svm.coef_), rel=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: shatters([1, 2, 3]), "shape"),
        (lambda: shatters([[np.nan]]), "finite"),
        (lambda: shatters(TRIANGLE, -1), "margin"),
        (lambda: vc_dimension(np.eye(40)), "at most"),
        (lambda: widest_margin(TRIANGLE, [-1, 1, 1]), "0 or 1"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
