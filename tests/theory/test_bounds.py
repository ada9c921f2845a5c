import math

import numpy as np
import pytest
from sklearn.metrics import zero_one_loss

from usps_srm.theory.bounds import (
    c0,
    c1,
    deviation_bound,
    empirical_risk,
    guaranteed_risk,
    relative_deviation_bound,
    vc_confidence,
)


@pytest.fixture
def cases():
    """Random h, n, nu and eta, with h on both sides of n."""
    rng = np.random.default_rng(0)
    h, n = 10 ** rng.uniform(0, 4, (2, 500))
    return h, n, rng.uniform(0, 1, 500), rng.uniform(0.001, 0.5, 500)


@pytest.mark.parametrize(
    ("h", "n", "expected"),
    [
        (10, 1000, [0.256864, 0.273563, 0.263916, 0.259548]),
        (257, 7291, [0.421914, 0.721909, 0.712046, 0.422139]),
    ],
)
def test_intervals_match_values_computed_apart(h, n, expected):
    found = [c0(h, n), c1(h, n, 0.01), c1(h, n, 0), vc_confidence(h, n)]
    assert found == pytest.approx(expected, abs=1e-6)


def test_guaranteed_risk_adds_the_named_interval():
    names = ["c0", "c1", "vc_confidence"]
    risks = [guaranteed_risk(10, 1000, 0.01, interval=name) for name in names]
    assert risks == pytest.approx([0.266864, 0.283563, 0.269548], abs=1e-6)


def test_equation_5_as_printed():
    assert deviation_bound(3, 200, 0.4) == pytest.approx((400 * math.e / 3) ** 3 * math.exp(-32))


def test_c0_solves_equation_5(cases):
    h, n, _, eta = cases
    assert deviation_bound(h, n, c0(h, n, eta)) == pytest.approx(eta)


def test_c1_solves_equation_9(cases):
    h, n, nu, eta = cases
    risk = nu + c1(h, n, nu, eta)
    assert relative_deviation_bound(h, n, (risk - nu) / np.sqrt(risk)) == pytest.approx(eta)


def test_the_text_under_equation_11_is_off_by_two(cases):
    h, n, _, eta = cases
    assert c1(h, n, 0, eta) == pytest.approx(4 * c0(h, n, eta) ** 2)


def test_c0_rises_with_h_and_falls_with_n_even_where_h_exceeds_n():
    intervals = c0(np.arange(0, 500)[:, None], np.arange(1, 60))
    assert (np.diff(intervals, axis=0) > 0).all()
    assert (np.diff(intervals, axis=1) < 0).all()


def test_vacuous_bounds_are_not_clipped():
    assert c0(2578, 7291) == pytest.approx(0.983, abs=5e-4)
    assert c0(100, 100) > 1
    assert deviation_bound(2578, 7291, 0.01) == np.inf


def test_empirical_risk_matches_scikit_learn():
    rng = np.random.default_rng(0)
    labels, predicted = rng.integers(3, size=50), rng.integers(3, size=(4, 50))
    expected = [zero_one_loss(labels, row) for row in predicted]
    assert empirical_risk(labels, predicted) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: c0([3, -1], 10), "h must be .* got -1"),
        (lambda: c0(np.nan, 10), "h must"),
        (lambda: c0(3, 0), "n must"),
        (lambda: c0(3, np.inf), "n must"),
        (lambda: c0(3, 10, eta=0), "eta must"),
        (lambda: vc_confidence(3, 10, eta=2), "eta must"),
        (lambda: c1(3, 10, nu=-0.1), "nu must"),
        (lambda: guaranteed_risk(3, 10, nu=5.1), "nu must be a fraction"),
        (lambda: guaranteed_risk(3, 10, 0, interval="c2"), "interval must"),
        (lambda: relative_deviation_bound(3, 10, -1), "epsilon must .* got -1"),
        (lambda: empirical_risk([], []), "labels"),
        (lambda: empirical_risk([1, 2], [[1], [2]]), "labels"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
