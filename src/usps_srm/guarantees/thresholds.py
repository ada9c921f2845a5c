"""The lowest threshold on confidence above which the error rate is provably under a target.

This is Learn-then-Test. Each threshold has the hypothesis "the error rate above it exceeds the
target". They are tested from the strictest to the most lenient, by the fallback procedure: each
of a few starts brings a share of delta, which is carried on until a test fails. The starts must
not depend on the data that test them, so they come from a few draws that are set aside.
"""

import math
from bisect import bisect_left

import numpy as np
from scipy.special import rel_entr
from scipy.stats import binom

from usps_srm.guarantees.arguments import group_means
from usps_srm.theory.certificates import betting_p_value

MOST_STARTS = 10
SHARE_ASIDE, MOST_ASIDE = 0.05, 200
MOST_TRIED = 100_000  # groups with no error, in the search for the fewest that will do
STEPS_WITH_GROUPS = 200  # each threshold then costs a pass over the groups


def choose_threshold(
    scores: np.ndarray, wrong: np.ndarray, groups: np.ndarray | None, target: float, delta: float
) -> tuple[float, int]:
    """The threshold, and how many draws tested it. `groups` comes from `group_numbers`."""
    draws = np.random.RandomState(0).permutation(len(scores)) if groups is None else groups
    n = int(draws.max()) + 1
    # Sharing delta costs draws. With the fewest that can succeed, all of it goes to one test.
    shares = int(np.clip(3 * n // _fewest(target, delta) - 2, 1, min(n, MOST_STARTS)))
    aside = min(math.ceil(SHARE_ASIDE * n), MOST_ASIDE)
    if shares == 1 or n - aside < _fewest(target, delta / shares, groups is not None):
        shares, aside = 1, 0
    guides, tests = scores[draws < aside], draws >= aside
    # A start that keeps fewer draws than this could not pass even with no error.
    least_kept = min(1, _fewest(target, delta / shares) / (n - aside))
    starts = _keeping(guides, least_kept, shares)
    if groups is None:
        thresholds = np.union1d(scores[tests], starts)[::-1]
        p_values = _binomial_tests(scores[tests], wrong[tests], thresholds, target)
    else:
        thresholds = np.union1d(_keeping(guides, least_kept, STEPS_WITH_GROUPS), starts)[::-1]
        tested = scores[tests], wrong[tests], groups[tests] - aside
        p_values = _betting_tests(*tested, thresholds, target, delta / shares)
    last = _last_passed(p_values, np.searchsorted(-thresholds, -starts), delta / shares)
    if last is None:
        raise ValueError(_shortfall(scores, wrong, groups, target, delta))
    return float(thresholds[last]), n - aside


def _fewest(target: float, delta: float, by_betting: bool = False) -> int:
    """Draws with no error that it takes to promise the target. Betting takes a few more."""
    least = math.ceil(math.log(delta) / math.log1p(-target))
    if not by_betting or least > MOST_TRIED:
        return least

    def is_enough(n: int) -> bool:
        return betting_p_value(np.zeros(n), target, delta) <= delta

    return bisect_left(range(10 * least + 100), True, lo=least, key=is_enough)


def _keeping(scores: np.ndarray, least: float, steps: int) -> np.ndarray:
    """Falling thresholds that keep from a share `least` of these scores to every example."""
    kept = np.linspace(least, 1, steps)[:-1]
    return np.append(np.quantile(scores, 1 - kept) if len(scores) else [], -np.inf)


def _binomial_tests(
    scores: np.ndarray, wrong: np.ndarray, thresholds: np.ndarray, target: float
) -> np.ndarray:
    """With a threshold at every score, this tests every real number: no grid hangs on the data."""
    kept, errors = (
        np.searchsorted(np.sort(-some), -thresholds, side="right")
        for some in (scores, scores[wrong])
    )
    return binom.cdf(errors, kept, target)


def _betting_tests(
    scores: np.ndarray,
    wrong: np.ndarray,
    groups: np.ndarray,
    thresholds: np.ndarray,
    target: float,
    delta: float,
) -> np.ndarray:
    """Charging the target for each rejection makes the ratio of errors to acceptances a mean."""
    order = np.argsort(-scores)
    ends = np.searchsorted(-scores[order], -thresholds, side="right")
    sizes = np.bincount(groups)
    excess, p_values = np.zeros(len(sizes)), []
    for rows in np.split(order, ends)[:-1]:
        excess += np.bincount(groups[rows], wrong[rows] - target, len(sizes))
        p_values.append(betting_p_value((target + excess / sizes).clip(0, 1), target, delta))
    return np.array(p_values)


def _last_passed(p_values: np.ndarray, starts: np.ndarray, share: float) -> int | None:
    """The fallback procedure. `starts` are rising positions, each of which brings one `share`."""
    last, level = None, 0.0
    for start, end in zip(starts, [*starts[1:], len(p_values)], strict=True):
        level += share
        failed = np.flatnonzero(p_values[start:end] > level)
        passed = failed[0] if len(failed) else end - start
        if passed:
            last = int(start + passed - 1)
        if len(failed):
            level = 0.0
    return last


def _shortfall(
    scores: np.ndarray, wrong: np.ndarray, groups: np.ndarray | None, target: float, delta: float
) -> str:
    """Why no threshold passed, with Chernoff's estimate of the draws that it would take."""
    evidence = [0.0]  # from each draw, in nats
    for threshold in _keeping(scores, 0.1, MOST_STARTS):
        kept = scores >= threshold
        if groups is None:
            rate, share = wrong[kept].mean(), kept.mean()
        else:
            rate, share = group_means(np.where(kept, wrong, target), groups).mean(), 1
        if rate < target:
            evidence.append(share * (rel_entr(rate, target) + rel_entr(1 - rate, 1 - target)))
    n, draws = (len(scores), "examples") if groups is None else (groups.max() + 1, "groups")
    fewest = _fewest(target, delta, groups is not None)
    opening = (
        f"These {n} {draws} cannot guarantee an error rate under {100 * target:g}% at any "
        f"threshold. That takes at least {fewest} {draws}, even with no error."
    )
    if not max(evidence):
        return (
            f"{opening} Even the model's most confident predictions err more often than that, so "
            "more data are unlikely to help. Raise max_error, or improve the model."
        )
    needed = max(math.log(MOST_STARTS / delta) / max(evidence), 1.5 * n)
    return (
        f"{opening} At the error rates seen here, it would take about {float(f'{needed:.2g}'):.0f}."
    )
