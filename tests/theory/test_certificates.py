"""The later bounds, against closed forms and on problems whose true risk is known."""

import numpy as np
import pytest
from scipy.special import rel_entr, softmax
from scipy.stats import binom, binomtest

from usps_srm.theory.certificates import (
    compression_bound,
    held_out_bound,
    kl_inverse,
    monte_carlo_bound,
    pac_bayes_bound,
)


def test_worked_values():
    assert held_out_bound(36, 3645) == pytest.approx(0.013022, abs=1e-6)
    assert pac_bayes_bound(0.01, 50, 3645) == pytest.approx(0.039040, abs=1e-6)
    assert compression_bound(200, 7291) == pytest.approx(0.033884, abs=1e-6)


def test_closed_forms_at_no_error_and_at_all_errors():
    assert held_out_bound(0, 100) == pytest.approx(1 - 0.05 ** (1 / 100))
    assert monte_carlo_bound(0, 100) == pytest.approx(1 - 0.05 ** (1 / 100))
    assert pac_bayes_bound(0, 3, 100) == pytest.approx(1 - (0.05 / 20 / np.e**3) ** (1 / 100))
    assert held_out_bound(7, 7) == compression_bound(7, 7) == kl_inverse(1, 0.1) == 1


@pytest.mark.parametrize("seed", range(10))
def test_each_solves_its_equation(seed):
    rng = np.random.default_rng(seed)
    n, delta = rng.integers(20, 5000), rng.uniform(0.001, 0.2)
    k = rng.integers(0, n // 2)
    exact = binomtest(k, n, alternative="less").proportion_ci(1 - delta).high
    assert held_out_bound(k, n, delta) == pytest.approx(exact)
    p = kl_inverse(k / n, delta)
    assert rel_entr(k / n, p) + rel_entr(1 - k / n, 1 - p) == pytest.approx(delta)
    e = compression_bound(k, n, delta)
    assert e > k / n
    assert delta * binom.sf(k, n, e) == pytest.approx(e * n * binom.pmf(k, n, e), rel=1e-6)


@pytest.mark.parametrize("risk", [0.003, 0.05, 0.5])
def test_bounds_on_one_machine_fail_at_most_delta_of_the_time(risk):
    errors = np.arange(401)
    chances = binom.pmf(errors, 400, risk)
    assert chances[held_out_bound(errors, 400) < risk].sum() <= 0.05
    assert chances[monte_carlo_bound(errors / 400, 400) < risk].sum() <= 0.05


def test_pac_bayes_covers_a_posterior_that_overfits():
    """200 rules with a risk of 30% each, and a posterior that favours the luckiest."""
    nu = np.random.default_rng(0).binomial(50, 0.3, (500, 200)) / 50
    posterior = softmax(-200 * nu, axis=1)
    kl, trained = rel_entr(posterior, 1 / 200).sum(axis=1), (posterior * nu).sum(axis=1)
    assert np.mean(pac_bayes_bound(trained, kl, 50) < 0.3) <= 0.05
    assert np.mean(monte_carlo_bound(trained, 50) < 0.3) > 0.5  # which ignores the choice


def test_compression_covers_the_bounding_box():
    """The box rests on at most 10 points, and its risk is the volume outside it."""
    points = np.random.default_rng(0).random((2000, 100, 5))
    picked = [len({*own.argmin(axis=0), *own.argmax(axis=0)}) for own in points]
    risk = 1 - np.ptp(points, axis=1).prod(axis=1)
    assert 0 < np.mean(compression_bound(picked, 100, 0.3) < risk) <= 0.3
    assert np.mean(compression_bound(picked, 100) < risk) <= 0.05


@pytest.mark.parametrize(
    ("bound", "arguments", "named"),
    [
        (held_out_bound, (1.5, 10), "errors"),
        (held_out_bound, (1, 10, 5), "delta"),
        (compression_bound, (11, 10), "picked"),
        (pac_bayes_bound, (2.0, 1, 10), "nu"),
        (pac_bayes_bound, (0.1, np.nan, 10), "kl"),
    ],
)
def test_a_bad_argument_is_named(bound, arguments, named):
    with pytest.raises(ValueError, match=named):
        bound(*arguments)
