"""Fit candidates on all folds but one, and score the training digits that it holds out."""

from collections.abc import Iterable

import numpy as np

from usps_srm.data.digits import Digits
from usps_srm.protocol.bases import Bases
from usps_srm.protocol.fits import Fits
from usps_srm.protocol.folds import fold_trials, within
from usps_srm.protocol.records import Learner, Setting
from usps_srm.protocol.trials import run_trials


def validate(
    learner: Learner,
    candidates: list[Setting],
    digits: Digits,
    fold: np.ndarray,
    numbers: Iterable[int],
    bases: Bases | None = None,
) -> Fits:
    """`candidates` share each fit, and `numbers` are the folds to run."""
    trials = fold_trials(fold, numbers)
    settings = candidates if learner.own else [within(setting, fold) for setting in candidates]
    held_out = {number: digits.images[trial.held_out] for number, trial in trials.items()}
    fits = run_trials(learner, settings, digits, trials, held_out, bases)
    fits.record.requested = candidates
    return fits
