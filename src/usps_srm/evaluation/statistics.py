"""Intervals and verdicts. Rates are fractions."""

from statistics import NormalDist
from typing import Any

import numpy as np

CONFIDENCE = 0.95
RESAMPLES = 10_000

Interval = tuple[float, float]


def wilson_interval(rate: float, n: int) -> Interval:
    """Written out because a mean over seeds is no whole count, which SciPy's version needs."""
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre = rate + z**2 / (2 * n)
    radius = z * (rate * (1 - rate) / n + z**2 / (4 * n**2)) ** 0.5
    scale = 1 + z**2 / n
    return max(0.0, (centre - radius) / scale), min(1.0, (centre + radius) / scale)


def paired_gain(baseline_wrong: np.ndarray, wrong: np.ndarray) -> tuple[float, Interval]:
    """How much lower the error is than the baseline's, with a percentile bootstrap interval.

    Both are (seeds, n) booleans. A resample draws digits and seeds, the same for both methods.
    """
    gains = baseline_wrong.astype(np.int8) - wrong
    seeds, n = gains.shape
    # Digits with the same outcome on every seed are interchangeable: draw only how many of each.
    outcomes, counts = np.unique(gains, axis=1, return_counts=True)
    rng = np.random.default_rng(0)
    digit_draws = rng.multinomial(n, counts / n, size=RESAMPLES)
    seed_draws = rng.multinomial(seeds, np.full(seeds, 1 / seeds), size=RESAMPLES)
    resampled = ((digit_draws @ outcomes.T) * seed_draws).sum(axis=1) / gains.size
    low, high = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(gains.mean()), (float(low), float(high))


def level_verdict(interval: Interval, published: float) -> str:
    low, high = interval
    return "better" if high < published else "worse" if low > published else "consistent"


def gain_verdict(interval: Interval) -> str:
    low, high = interval
    return "gain" if low > 0 else "loss" if high < 0 else "no clear gain"


def gain_columns(baseline_wrong: np.ndarray, wrong: np.ndarray, prefix: str = "") -> dict[str, Any]:
    """`paired_gain` as the result files hold it, in points."""
    gain, (low, high) = paired_gain(baseline_wrong, wrong)
    return {
        f"{prefix}gain_pct": 100 * gain,
        f"{prefix}gain_low_pct": 100 * low,
        f"{prefix}gain_high_pct": 100 * high,
        f"{prefix}gain_verdict": gain_verdict((low, high)),
    }
