"""Which training digits are held out when."""

from collections.abc import Iterable

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.digits import Digits
from usps_srm.estimators.trial import Trial
from usps_srm.protocol.records import Setting

FIRST_FOLD_SEED = 1_000_000  # above every seed of the final fits


def assign_folds(digits: Digits, folds: int) -> np.ndarray:
    """(n,) fold numbers, always the same. Groups stay whole, and every class is spread evenly."""
    # Late: every validation imports this file.
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    counts = np.bincount(digits.labels, minlength=len(digits.classes))
    if counts.min() < folds:
        raise UserError(
            f"class {digits.classes[counts.argmin()]!r} has only {counts.min()} training "
            f"examples, too few for {folds} folds. Add examples, or lower `folds` (2 at least). "
            "This is after any `split` and `train_size`."
        )
    fold = np.empty(len(digits), np.int64)
    if digits.groups is None:
        splits = StratifiedKFold(folds, shuffle=True, random_state=0).split(fold, digits.labels)
    elif (count := len(np.unique(digits.groups))) >= folds:
        splits = StratifiedGroupKFold(folds).split(fold, digits.labels, digits.groups)
    else:
        raise UserError(
            f"{folds} folds need {folds} groups of training digits, but there are only {count}. "
            "Add groups, or lower `folds` (2 at least). This is after any `split` and `train_size`."
        )
    for number, (kept, held_out) in enumerate(splits):
        fold[held_out] = number
        if len(unseen := np.setdiff1d(digits.labels, digits.labels[kept])):
            raise UserError(
                f"class {digits.classes[unseen[0]]!r} occurs in too few groups: one fold holds out "
                "all its training examples, and leaves none to learn from. Add some from others."
            )
    return fold


def fold_trials(fold: np.ndarray, numbers: Iterable[int]) -> dict[int, Trial]:
    """A fold has one seed for all candidates, so that they differ by their settings alone."""
    return {
        f: Trial(np.flatnonzero(fold != f), FIRST_FOLD_SEED + f, np.flatnonzero(fold == f))
        for f in numbers
    }


def within(setting: Setting, fold: np.ndarray) -> Setting:
    """A neighbourhood cannot hold more digits than every fold trains on."""
    return {k: min(v, fewest_rows(fold)) if k == "neighbours" else v for k, v in setting.items()}


def fewest_rows(fold: np.ndarray) -> int:
    return len(fold) - int(np.bincount(fold).max())
