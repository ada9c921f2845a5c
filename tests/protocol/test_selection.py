import numpy as np
import pytest
from scipy import stats

from usps_srm.common.errors import UserError
from usps_srm.data.digits import Digits
from usps_srm.protocol.folds import assign_folds
from usps_srm.protocol.selection import rank

LABELS, FOLD = np.arange(100) % 5, np.arange(100) // 50


def with_errors(rows):
    predicted = LABELS.copy()
    predicted[rows] += 1
    return predicted


def standings(*candidates, diverged=()):
    failed = np.isin(np.arange(len(candidates)), diverged)
    return rank(np.stack(candidates), failed, LABELS, FOLD)


def test_fewest_errors_win_and_a_tie_goes_to_the_first():
    ranked = standings(with_errors([1, 2, 60]), with_errors([1, 3]), with_errors([4, 5]))
    assert [s.chosen for s in ranked] == [False, True, False]
    assert ranked[0].fold_error_pct == [4, 2]
    assert ranked[0].behind_pct == 1
    assert ranked[0].behind_se_pct == pytest.approx(100 * stats.sem([1, 1, -1] + [0] * 97))


def test_a_diverged_or_guessing_candidate_loses_even_with_fewer_errors():
    dead_fold, poor = with_errors(slice(45)), with_errors(slice(20, 80))
    ranked = standings(LABELS, dead_fold, poor, diverged=[0])
    assert [(s.status, s.chosen) for s in ranked] == [
        ("diverged", False), ("guessing", False), ("ok", True),
    ]  # fmt: skip


@pytest.mark.parametrize("seed", range(5))
def test_folds_share_out_every_class_evenly(seed):
    rng = np.random.default_rng(seed)
    folds, labels = (
        rng.integers(2, 7),
        rng.permutation(np.repeat([0, 1, 2], rng.integers(6, 40, 3))),
    )
    fold = assign_folds(Digits(np.empty(0), labels, ("a", "b", "c")), int(folds))
    for label in range(3):
        assert np.ptp(np.bincount(fold[labels == label], minlength=folds)) <= 1


def test_too_few_examples_for_the_folds_names_the_class():
    digits = Digits(np.empty(0), np.array([0, 0, 0, 1, 1]), ("cat", "dog"))
    with pytest.raises(UserError, match="'dog' has only 2 training examples, too few for 3 folds"):
        assign_folds(digits, 3)


def test_a_tiny_unbalanced_fold_alone_is_no_sign_of_guessing():
    labels, fold = np.tile([0] * 18 + [1] * 2, 3), np.arange(60) // 20
    predicted = np.tile(labels, (3, 1))
    predicted[0, [18, 38, 58]] = predicted[1, [18, 19]] = predicted[2] = 0
    ranked = rank(predicted, np.zeros(3, bool), labels, fold)
    assert [(s.status, s.chosen) for s in ranked] == [
        ("ok", False), ("ok", True), ("guessing", False),
    ]  # fmt: skip
