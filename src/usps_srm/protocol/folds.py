"""Which training digits are held out when."""

from collections.abc import Iterable

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.digits import Digits
from usps_srm.estimators.trial import Trial
from usps_srm.protocol.records import Setting

FIRST_FOLD_SEED = 1_000_000  # above every seed of the final fits


def assign_folds(digits: Digits, folds: int) -> np.ndarray:
    """(n,) fold numbers, seeded, with every class spread evenly."""
    from sklearn.model_selection import StratifiedKFold  # late: every validation imports this file

    counts = np.bincount(digits.labels, minlength=len(digits.classes))
    if counts.min() < folds:
        raise UserError(
            f"class {digits.classes[counts.argmin()]!r} has only {counts.min()} training "
            f"examples, too few for {folds} folds. Add examples, or lower `folds` (2 at least). "
            "This is after any `split` and `train_size`."
        )
    fold = np.empty(len(digits), np.int64)
    splitter = StratifiedKFold(folds, shuffle=True, random_state=0)
    for number, (_, held_out) in enumerate(splitter.split(fold, digits.labels)):
        fold[held_out] = number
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
