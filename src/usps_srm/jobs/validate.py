"""Fit a candidate on some folds, and score the training digits that each fold holds out."""

from pathlib import Path

from usps_srm.data.digits import Digits, load_folds
from usps_srm.evaluation.folds import fold_trials, within
from usps_srm.runs.fits import by_trial
from usps_srm.runs.records import Learner, Setting
from usps_srm.runs.trials import run_trials


def run(
    train: Path,
    folds: Path,
    base: list[Path],
    learner: Learner,
    candidates: list[Setting],
    numbers: list[int],
    validated: Path,
) -> None:
    """`candidates` share each fit, and `numbers` are the folds to run."""
    digits, fold = Digits.load(train), load_folds(folds)
    trials = fold_trials(fold, numbers)
    settings = candidates if learner.own else [within(setting, fold) for setting in candidates]
    held_out = {number: digits.images[trial.held_out] for number, trial in trials.items()}
    fits = run_trials(learner, settings, digits, trials, held_out, by_trial(base))
    fits.record.requested = candidates
    fits.save(validated)
