"""Intervals and verdicts. Rates are fractions.

`groups` is (n,), an id for each digit. With it, whole groups are the random draws. That can only
widen an interval.
"""

import math
from statistics import NormalDist
from typing import Any

import numpy as np
from scipy.special import stdtrit

CONFIDENCE = 0.95
FEWEST_DIGITS = 6  # for a verdict: the exact sign test gives p = 0.03 at 6:0, and 0.06 at 5:0
ONE_SEED = (
    "With one seed, an interval leaves out the spread between seeds, so a verdict may be luck."
)

Interval = tuple[float, float]


def wilson_interval(rate: float, n: float, confidence: float = CONFIDENCE) -> Interval:
    """Written out because a mean over seeds is no whole count, which SciPy's version needs."""
    z = _normal_quantile(confidence)
    centre = rate + z**2 / (2 * n)
    radius = z * (rate * (1 - rate) / n + z**2 / (4 * n**2)) ** 0.5
    scale = 1 + z**2 / n
    return max(0.0, (centre - radius) / scale), min(1.0, (centre + radius) / scale)


def error_interval(
    wrong: np.ndarray, confidence: float = CONFIDENCE, groups: np.ndarray | None = None
) -> Interval:
    """Wilson's, on as many independent digits as these are worth. `wrong` is (seeds, n)."""
    rate, n = float(wrong.mean()), wrong.shape[1]
    widening = _widening(wrong.mean(axis=0), n * rate * (1 - rate), confidence, groups)
    return wilson_interval(rate, n / widening, confidence) if widening < math.inf else (0.0, 1.0)


def standard_error(values: np.ndarray, groups: np.ndarray | None = None) -> float:
    """Of the mean of (n,) values."""
    variance = len(values) * values.var(ddof=1)
    if groups is not None:
        variance = max(variance, _group_variance(values, groups))
    return math.sqrt(variance) / len(values)


def paired_gain(
    baseline_wrong: np.ndarray,
    wrong: np.ndarray,
    confidence: float = CONFIDENCE,
    groups: np.ndarray | None = None,
) -> tuple[float, Interval]:
    """How much lower the error is than the baseline's, with an interval over digits and seeds.

    Both are (seeds, n) booleans, and their numbers of seeds may differ. Seed i of one side may
    depend on seed i of the other. A side with one seed is taken to have no randomness.
    """
    n = wrong.shape[1]
    z = _normal_quantile(confidence)
    # All in digits. One division, so that a whole number of digits comes out exact.
    surplus = int(baseline_wrong.sum()) * len(wrong) - int(wrong.sum()) * len(baseline_wrong)
    gain = surplus / (len(wrong) * len(baseline_wrong))

    # The digits' variance in a tie. With one seed a side it is McNemar's b + c.
    differences = baseline_wrong.mean(axis=0) - wrong.mean(axis=0)
    digit_variance = np.square(differences).sum()
    widening = _widening(differences, digit_variance, confidence, groups)
    if widening == math.inf:
        return gain / n, (-1.0, 1.0)
    seed_variance, overlap, t_squared = _seed_variance(baseline_wrong, wrong, confidence)
    # radius^2 = z^2 (digits - overlap) + t^2 seeds, and never less than the digits alone give.
    # Each variance keeps its own quantile (Banerjee's rule). Satterthwaite's pooled one is too
    # sure whenever two or three seeds happen to agree.
    square = z**2 * widening * digit_variance + max(0.0, t_squared * seed_variance - z**2 * overlap)

    def lower_limit(gain: float) -> float:
        # The 1 is the continuity correction, which keeps this within the exact sign test.
        if gain >= FEWEST_DIGITS:
            return gain - 1 - math.sqrt(square)
        # A limit that faces away from a tie implies more disagreements than were seen.
        # Add z^2 of them to the variance, as Wilson's interval adds z^2 digits to a sample.
        return min(0.0, gain - 1 - math.sqrt(square + widening * z**4))

    low, high = lower_limit(gain), -lower_limit(-gain)
    return gain / n, (max(-1.0, low / n), min(1.0, high / n))


def _widening(
    values: np.ndarray, variance: float, confidence: float, groups: np.ndarray | None
) -> float:
    """By what factor groups raise z^2 `variance`, which is the sum's for independent `values`.

    It is the design effect, taken as 1 at least, times (t / z)^2 for having few groups.
    """
    if groups is None or (sizes := np.unique(groups, return_counts=True)[1]).max() == 1:
        return 1.0
    if len(sizes) == 1:
        return math.inf  # one group says nothing of the spread between groups
    effect = max(1.0, _group_variance(values, groups) / variance) if variance else 1.0
    worth = len(values) ** 2 / np.square(sizes).sum()  # uneven groups count as fewer even ones
    t = stdtrit(max(1.0, worth - 1), (1 + confidence) / 2)
    return float(effect * (t / _normal_quantile(confidence)) ** 2)


def _group_variance(values: np.ndarray, groups: np.ndarray) -> float:
    """Of the sum of `values`, by the jackknife that leaves out each of two or more groups."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    shifts = np.bincount(group, values - values.mean()) / (1 - sizes / len(values))
    return float((1 - 1 / len(sizes)) * np.square(shifts).sum())


def _seed_variance(
    first: np.ndarray, second: np.ndarray, confidence: float
) -> tuple[float, float, float]:
    """The gain's variance over seeds, the part of it also counted over digits, and Student's t^2.

    With equal numbers of seeds the variance is the paired t-test's, s^2 / seeds.
    """
    # Each seed's deviation from its side's mean, scaled so that squares sum to s^2 / seeds.
    deviations = np.zeros((2, max(len(first), len(second)), first.shape[1]))
    freedom = [max(len(side) - 1, 1) for side in (first, second)]
    for side, rows, df in zip((first, second), deviations, freedom, strict=True):
        rows[: len(side)] = (side - side.mean(axis=0)) / math.sqrt(len(side) * df)
    paired = deviations[0] - deviations[1]  # what seed i does to both sides cancels
    variance = np.square(paired.sum(axis=1)).sum()
    overlap = np.square(paired).sum()  # what it would be if a seed moved each digit independently

    # Each side's t^2 counts by its share of the spread, so identical rows add no freedom.
    spreads = np.square(deviations.sum(axis=2)).sum(axis=1)
    t_squared = stdtrit(freedom, (1 + confidence) / 2) ** 2
    return variance, overlap, np.average(t_squared, weights=spreads) if spreads.any() else 0.0


def _normal_quantile(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1, not {confidence}")
    return NormalDist().inv_cdf((1 + confidence) / 2)


def level_verdict(interval: Interval, published: float) -> str:
    low, high = interval
    return "better" if high < published else "worse" if low > published else "consistent"


def gain_verdict(interval: Interval) -> str:
    low, high = interval
    return "gain" if low > 0 else "loss" if high < 0 else "no clear gain"


def claim_verdict(interval: Interval, claimed: float) -> str:
    low, high = interval
    return (
        "not ruled out" if low <= claimed <= high else "ruled out" if high < claimed else "exceeded"
    )


def gain_columns(
    baseline_wrong: np.ndarray,
    wrong: np.ndarray,
    prefix: str = "",
    confidence: float = CONFIDENCE,
    groups: np.ndarray | None = None,
) -> dict[str, Any]:
    """`paired_gain` as the result files hold it, in points."""
    gain, (low, high) = paired_gain(baseline_wrong, wrong, confidence, groups)
    return {
        f"{prefix}gain_pct": 100 * gain,
        f"{prefix}gain_low_pct": 100 * low,
        f"{prefix}gain_high_pct": 100 * high,
        f"{prefix}gain_verdict": gain_verdict((low, high)),
    }
