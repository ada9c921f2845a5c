import numpy as np
import pytest
from scipy import stats

from usps_srm.evaluation.statistics import gain_verdict, level_verdict, paired_gain, wilson_interval


@pytest.mark.parametrize("errors", [0, 1, 66, 102, 2007])
def test_wilson_equals_scipys(errors):
    expected = stats.binomtest(errors, 2007).proportion_ci(method="wilson")
    assert wilson_interval(errors / 2007, 2007) == pytest.approx(tuple(expected), abs=1e-12)


@pytest.mark.parametrize("copies", [1, 5])
def test_identical_seeds_give_scipys_paired_bootstrap_and_add_no_certainty(copies):
    rng = np.random.default_rng(1)
    baseline, ours = rng.random(2000) < 0.06, rng.random(2000) < 0.04
    expected = stats.bootstrap(
        (baseline.astype(float) - ours,), np.mean, n_resamples=4000, method="percentile", rng=rng
    ).confidence_interval
    gain, interval = paired_gain(np.tile(baseline, (copies, 1)), np.tile(ours, (copies, 1)))
    assert gain == pytest.approx(baseline.mean() - ours.mean())
    assert interval == pytest.approx(tuple(expected), abs=1.1e-3)


def test_a_gain_that_one_seed_carries_is_not_clear():
    baseline = np.zeros((5, 2000), bool)
    baseline[0, :500] = True
    gain, interval = paired_gain(baseline, np.zeros_like(baseline))
    assert (gain, gain_verdict(interval)) == (0.05, "no clear gain")


def test_equal_methods_are_rarely_told_apart():
    rng = np.random.default_rng(2)
    verdicts = []
    for _ in range(40):
        hardness = rng.beta(0.1, 2, size=500)
        verdicts.append(gain_verdict(paired_gain(*(rng.random((2, 3, 500)) < hardness))[1]))
    assert verdicts.count("no clear gain") >= 36


def test_verdicts_follow_the_interval():
    assert [level_verdict((3, 5), paper) for paper in (2.9, 3, 5, 5.1)] == [
        "worse", "consistent", "consistent", "better",
    ]  # fmt: skip
    assert [gain_verdict(i) for i in ((0.1, 1), (0, 1), (-1, -0.1))] == [
        "gain",
        "no clear gain",
        "loss",
    ]
