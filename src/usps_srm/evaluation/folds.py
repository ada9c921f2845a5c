"""Which training digits are held out when."""

import numpy as np
from sklearn.model_selection import StratifiedKFold

from usps_srm.data.digits import Digits
from usps_srm.errors import UserError


def assign_folds(digits: Digits, folds: int) -> np.ndarray:
    """(n,) fold numbers, seeded, with every class spread evenly."""
    counts = np.bincount(digits.labels, minlength=len(digits.classes))
    if counts.min() < folds:
        raise UserError(
            f"class {digits.classes[counts.argmin()]!r} has only {counts.min()} training "
            f"examples, too few for {folds} folds. Add examples, or lower `folds` (2 at least)."
        )
    fold = np.empty(len(digits), np.int64)
    splitter = StratifiedKFold(folds, shuffle=True, random_state=0)
    for number, (_, held_out) in enumerate(splitter.split(fold, digits.labels)):
        fold[held_out] = number
    return fold
