"""Folds, splits and intervals when digits come in groups."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from usps_srm.common.errors import UserError
from usps_srm.data.digits import Digits, load_test_groups
from usps_srm.protocol.folds import assign_folds
from usps_srm.protocol.selection import rank
from usps_srm.protocol.splits import in_blocks, pool, subsample
from usps_srm.protocol.statistics import (
    error_interval,
    gain_columns,
    paired_gain,
    standard_error,
    wilson_interval,
)


def written(groups, labels=None):
    """Each image is its group's number."""
    groups = np.array(groups)
    labels = np.arange(len(groups)) % 3 if labels is None else np.array(labels)
    return Digits(groups.reshape(-1, 1, 1), labels, tuple("abc"), groups)


def clustered(rng, sizes, rate):
    """One seed's errors, by writers whose own error rates average `rate`."""
    chances = rng.beta(5 * rate, 5 * (1 - rate), len(sizes)).repeat(sizes)
    return rng.random((1, len(chances))) < chances


def test_groups_are_stored_and_may_be_absent(tmp_path):
    train, images, labels = (tmp_path / f"{name}.npz" for name in "abc")
    for digits in (written([4, 4, 9]), replace(written([4, 4, 9]), groups=None)):
        digits.save(train)
        digits.save_as_test(images, labels)
        np.testing.assert_equal(Digits.load(train).groups, digits.groups)
        np.testing.assert_equal(load_test_groups(labels), digits.groups)


@pytest.mark.parametrize("seed", range(3))
def test_a_fold_holds_whole_groups_and_its_share_of_each_class(seed):
    rng = np.random.default_rng(seed)
    digits = written(rng.integers(60, size=900), rng.integers(3, size=900))
    fold = assign_folds(digits, 5)
    assert len(set(zip(digits.groups, fold, strict=True))) == 60
    for label in range(3):
        counts = np.bincount(fold[digits.labels == label])
        assert counts == pytest.approx([counts.sum() / 5] * 5, rel=0.15)


def test_too_few_groups_are_refused():
    with pytest.raises(UserError, match=r"5 folds need 5 groups .* only 4"):
        assign_folds(written(np.arange(40) // 10), 5)
    with pytest.raises(UserError, match="class 'c' occurs in too few groups"):
        assign_folds(written(np.arange(40) // 4, [0, 1] * 18 + [2] * 4), 2)


def test_pooled_and_smaller_parts_keep_their_groups():
    train, test = in_blocks(written([0] * 291), length=10), in_blocks(written([1] * 107), 291, 10)
    pooled = pool(train, test)
    assert not set(pooled[0].groups) & set(pooled[1].groups)
    assert abs(len(pooled[0]) - 291) <= 5 and len(pooled[0]) + len(pooled[1]) == 398
    assert all(set(part.images.ravel()) == {0, 1} for part in pooled)
    part = subsample(written(np.arange(300) // 7), 50)
    assert part.groups.tolist() == part.images.ravel().tolist()


def test_groups_of_one_change_nothing_and_others_only_widen():
    rng = np.random.default_rng(0)
    first, second = rng.random((2, 3, 500)) < 0.1
    alone = error_interval(first), paired_gain(first, second)[1]
    assert alone[0] == wilson_interval(first.mean(), 500)
    singly = rng.permutation(500)
    assert error_interval(first, groups=singly) == alone[0]
    assert paired_gain(first, second, groups=singly)[1] == alone[1]
    for count in (2, 5, 30, 400):
        groups = rng.integers(count, size=500)
        wide = error_interval(first, groups=groups), paired_gain(first, second, groups=groups)[1]
        for (low, high), (narrow_low, narrow_high) in zip(wide, alone, strict=True):
            assert low < narrow_low < narrow_high < high


def test_even_groups_give_the_t_test_over_their_means():
    rng, groups = np.random.default_rng(1), np.arange(12).repeat(5000)
    first, second = (clustered(rng, [5000] * 12, rate) for rate in (0.4, 0.1))
    means = [side.reshape(12, -1).mean(axis=1) for side in (first, second)]
    expected = stats.ttest_rel(*means).confidence_interval()
    assert paired_gain(first, second, groups=groups)[1] == pytest.approx(expected, abs=1e-3)
    assert standard_error(1.0 * first[0], groups) == pytest.approx(stats.sem(means[0]))


def test_uneven_groups_give_the_jackknife():
    rng, sizes = np.random.default_rng(2), [5, 20, 40, 100, 400]
    values, groups = 1.0 * clustered(rng, sizes, 0.3)[0], np.repeat([7, 3, 9, 1, 4], sizes)
    left_out = np.array([values[groups != group].mean() for group in set(groups)])
    expected = np.sqrt(4 / 5 * np.square(left_out - values.mean()).sum())
    assert standard_error(values, groups) == pytest.approx(expected)


def test_copies_of_a_digit_count_once():
    wrong = np.arange(400)[None] < 40
    expected = stats.binomtest(40, 400).proportion_ci(method="wilson")
    copied = error_interval(wrong.repeat(9, axis=1), groups=np.arange(400).repeat(9))
    assert copied == pytest.approx(tuple(expected), abs=2e-4)


def test_what_one_writer_carries_is_not_clear():
    groups = np.arange(1000) // 40
    baseline, ours = (groups == 0)[None], np.zeros((1, 1000), bool)
    assert gain_columns(baseline, ours)["gain_verdict"] == "gain"
    assert gain_columns(baseline, ours, groups=groups)["gain_verdict"] == "no clear gain"
    predicted = np.vstack([baseline, ours]).astype(int)
    behind, _ = rank(predicted, np.zeros(2, bool), predicted[1], groups % 2, groups)
    assert (behind.behind_pct, behind.behind_se_pct) == pytest.approx((4, 4))


def test_one_group_says_nothing_of_others():
    wrong, groups = np.arange(100)[None] < 20, np.zeros(100, int)
    assert error_interval(wrong, groups=groups) == (0, 1)
    assert paired_gain(wrong, ~wrong, groups=groups) == (-0.6, (-1, 1))


@pytest.mark.parametrize("sizes", [[20] * 100, [100] * 8, [300, 200, *[20] * 20]])
def test_intervals_cover_the_truth_when_errors_cluster(sizes):
    rng, groups = np.random.default_rng(3), np.arange(len(sizes)).repeat(sizes)
    covered = {"groups": [], "digits": []}
    for _ in range(400):
        first, second = clustered(rng, sizes, 0.15), clustered(rng, sizes, 0.1)
        for draws, ids in (("groups", groups), ("digits", None)):
            level, gain = error_interval(first, groups=ids), paired_gain(first, second, groups=ids)
            covered[draws].append((level[0] <= 0.15 <= level[1], gain[1][0] <= 0.05 <= gain[1][1]))
    assert np.mean(covered["groups"], axis=0).min() >= 0.92  # 95%, less 3 standard errors
    assert np.mean(covered["digits"], axis=0).max() < 0.8
