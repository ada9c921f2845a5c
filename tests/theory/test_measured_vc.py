import numpy as np
import pytest

from usps_srm.theory.measured_vc import expected_gap, fit_vc_dimension, measure_gap


def test_the_curve_leaves_1_at_half_without_a_jump_and_then_falls():
    assert expected_gap([0.01, 0.14928, 0.5, 0.500001]) == pytest.approx(1, abs=1e-3)
    assert (np.diff(expected_gap(np.geomspace(0.5, 1000, 50))) < 0).all()
    assert expected_gap(10) == pytest.approx(0.16 * 3.9957 / 9.8507 * (1 + 3.9584**0.5), rel=1e-4)


@pytest.mark.parametrize("h", [0.7, 3, 25, 300])
def test_the_fit_recovers_h_from_its_own_curve(h):
    m = np.array([5, 20, 80, 320])
    assert fit_vc_dimension(m, expected_gap(m / h)) == pytest.approx(h, rel=1e-3)


def test_memorising_opens_the_whole_gap_and_a_constant_none():
    rng, inputs = np.random.default_rng(0), np.zeros((20_000, 1))
    assert measure_gap(lambda _, labels: labels, inputs, rng) == 1
    assert measure_gap(lambda _, labels: 0 * labels, inputs, rng) == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fit_vc_dimension([5, 10], [1, 1]), "may exceed 20"),
        (lambda: fit_vc_dimension([5, 10], [0.5]), "one finite gap"),
        (lambda: measure_gap(lambda _, y: y, np.eye(3), np.random.default_rng(0)), "even"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
