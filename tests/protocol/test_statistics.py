import numpy as np
import pytest
from scipy import stats

from usps_srm.protocol.statistics import (
    gain_columns,
    gain_verdict,
    level_verdict,
    paired_gain,
    wilson_interval,
)

both_confidences = pytest.mark.parametrize("confidence", [0.95, 0.998])


def discordant(fixed, broken, n=200):
    """One seed a side, which disagree on so many digits."""
    index = np.arange(n)[None]
    return index < fixed, (index >= fixed) & (index < fixed + broken)


def with_errors(counts, n):
    return np.arange(n) < np.array(counts)[:, None]


def verdict(*sides, confidence=0.95):
    return gain_verdict(paired_gain(*sides, confidence=confidence)[1])


@both_confidences
@pytest.mark.parametrize("errors", [0, 1, 66, 102, 2007])
def test_wilson_equals_scipys(errors, confidence):
    expected = stats.binomtest(errors, 2007).proportion_ci(confidence, method="wilson")
    interval = wilson_interval(errors / 2007, 2007, confidence=confidence)
    assert interval == pytest.approx(tuple(expected), abs=1e-12)


@both_confidences
def test_one_seed_is_never_surer_than_the_exact_sign_test_and_at_most_two_digits_behind(confidence):
    for broken in (*range(12), 20, 40):
        fixed = broken + 1
        while verdict(*discordant(fixed, broken), confidence=confidence) != "gain":
            fixed += 1
        exact, earlier = (stats.binomtest(k, k + broken).pvalue for k in (fixed, fixed - 3))
        assert exact <= 1 - confidence < earlier


def test_a_verdict_needs_six_digits():
    assert [verdict(*discordant(*pair)) for pair in ((0, 4), (5, 0), (6, 0), (0, 6))] == [
        "no clear gain", "no clear gain", "gain", "loss",
    ]  # fmt: skip
    # Every seed errs on 5 digits of its own: consistent, but too few.
    baseline = np.arange(200) // 5 == np.arange(40)[:, None]
    assert verdict(baseline, np.zeros((1, 200), bool), confidence=0.8) == "no clear gain"


@both_confidences
def test_no_disagreement_leaves_room_for_the_exact_limit(confidence):
    exact = stats.binomtest(0, 200).proportion_ci(confidence).high
    gain, (low, high) = paired_gain(*discordant(0, 0), confidence=confidence)
    assert gain == 0
    assert exact < high == -low < 2 * exact


@both_confidences
@pytest.mark.parametrize("share_fixed", [0.5, 0.8, 1.0])
def test_one_seed_covers_a_true_gain(confidence, share_fixed):
    """Summed over all outcomes of 200 digits, not simulated."""
    outcomes = np.array([(b, c, 200 - b - c) for b in range(36) for c in range(22)])
    low, high = np.transpose(
        [paired_gain(*discordant(b, c), confidence)[1] for b, c, _ in outcomes]
    )
    for rate in (0.01, 0.02, 0.04, 0.08):
        fixed, broken = rate * share_fixed, rate * (1 - share_fixed)
        chances = stats.multinomial.pmf(outcomes, 200, [fixed, broken, 1 - rate])
        assert chances[(low <= fixed - broken) & (fixed - broken <= high)].sum() >= confidence


@both_confidences
def test_many_digits_give_the_t_test_over_digits(confidence):
    sides = discordant(11_000, 10_000, n=100_000)
    expected = stats.ttest_rel(*(side[0] * 1.0 for side in sides)).confidence_interval(confidence)
    assert paired_gain(*sides, confidence)[1] == pytest.approx(tuple(expected), abs=2e-5)


@both_confidences
@pytest.mark.parametrize("ours", [[4000, 9000, 30_000], [9000], [9000] * 2, [9000] * 7])
def test_far_apart_seeds_give_the_t_test_over_seeds(ours, confidence):
    baseline, n = np.array([12_000, 16_000, 33_000]), 300_000
    differences = (baseline - np.resize(ours, 3)) / n
    expected = stats.ttest_1samp(differences, 0).confidence_interval(confidence)
    _, interval = paired_gain(with_errors(baseline, n), with_errors(ours, n), confidence)
    assert interval == pytest.approx(tuple(expected), abs=2e-5)


def test_identical_rows_add_no_certainty_and_swapping_sides_mirrors():
    rng = np.random.default_rng(1)
    baseline, ours = rng.random((3, 2000)) < 0.06, rng.random((1, 2000)) < 0.04
    for other in (baseline, baseline[:1]):
        gain, (low, high) = paired_gain(other, ours)
        assert gain == pytest.approx(other.mean() - ours.mean())
        for copies in (2, 3, 10):
            tiled = np.tile(ours, (copies, 1))
            assert paired_gain(other, tiled)[1] == pytest.approx((low, high))
            assert paired_gain(tiled, other)[1] == pytest.approx((-high, -low))


def test_a_gain_that_one_seed_carries_is_not_clear():
    baseline = with_errors([500, 0, 0, 0, 0], 2000)
    gain, interval = paired_gain(baseline, np.zeros_like(baseline))
    assert (gain, gain_verdict(interval)) == (0.05, "no clear gain")


def test_what_a_seed_does_to_both_sides_cancels():
    counts = np.array([60, 100, 140, 180, 220])
    baseline, ours = with_errors(counts, 2000), with_errors(counts - 20, 2000)
    assert (verdict(baseline, ours), verdict(baseline, ours[::-1])) == ("gain", "no clear gain")


@pytest.mark.parametrize("seeds", [(2, 2), (3, 3), (5, 5), (2, 10)])
def test_equal_methods_are_rarely_told_apart(seeds):
    rng = np.random.default_rng(2)
    false = 0
    for _ in range(400):
        hardness = rng.beta(0.2, 0.8, size=400)
        # Each method has its own hard digits, and each seed its own level.
        chances = [
            hardness * rng.uniform(0.6, 1, 400) * rng.normal(1, 0.1, (count, 1)) for count in seeds
        ]
        false += verdict(*(rng.random(p.shape) < p for p in chances)) != "no clear gain"
    assert false <= 0.05 * 400


def test_columns_are_in_points_at_the_confidence_asked_for():
    sides = discordant(8, 0)
    _, (low, high) = paired_gain(*sides, confidence=0.998)
    assert gain_columns(*sides)["gain_verdict"] == "gain"
    assert gain_columns(*sides, prefix="base_", confidence=0.998) == {
        "base_gain_pct": 4,
        "base_gain_low_pct": 100 * low,
        "base_gain_high_pct": 100 * high,
        "base_gain_verdict": "no clear gain",
    }


def test_a_gain_stays_a_possible_rate():
    assert paired_gain(*discordant(1, 0, n=1)) == (1, (-1, 1))


@pytest.mark.parametrize("confidence", [0, 1, 95])
def test_an_impossible_confidence_is_refused(confidence):
    with pytest.raises(ValueError, match="between 0 and 1"):
        paired_gain(*discordant(8, 0), confidence=confidence)


def test_verdicts_follow_the_interval():
    assert [level_verdict((3, 5), paper) for paper in (2.9, 3, 5, 5.1)] == [
        "worse", "consistent", "consistent", "better",
    ]  # fmt: skip
    assert [gain_verdict(i) for i in ((0.1, 1), (0, 1), (-1, -0.1))] == [
        "gain",
        "no clear gain",
        "loss",
    ]
