"""Fit a candidate on some folds, and score the training digits that each fold holds out."""

from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.data.digits import Digits
from usps_srm.evaluation.trials import run_trials
from usps_srm.learners.base import Setting, Trial
from usps_srm.learners.stored import pack_states
from usps_srm.storage import read_arrays, write_arrays

FIRST_FOLD_SEED = 1_000_000  # above every seed of the final fits


def run(
    train: Path,
    folds: Path,
    base: list[Path],
    learner: dict[str, Any],
    job: dict[str, Any],
    output: Path,
) -> None:
    """`job` holds the `folds` to run and the `settings` that share each fit."""
    digits = Digits.load(train)
    fold = read_arrays(folds)[0]["fold"]
    # A fold has one seed for all candidates, so that they differ by their settings alone.
    trials = {
        f: Trial(np.flatnonzero(fold != f), FIRST_FOLD_SEED + f, np.flatnonzero(fold == f))
        for f in job["folds"]
    }
    fewest = len(digits) - int(np.bincount(fold).max())
    settings = [s if learner["source"] else _within(s, fewest) for s in job["settings"]]
    held_out = {f: digits.images[trial.held_out] for f, trial in trials.items()}
    outcome = run_trials(learner, settings, digits, trials, held_out, base)
    scores = {f"scores/{f}": values for f, values in outcome.scores.items()}
    record = outcome.record | {"requested": job["settings"]}
    write_arrays(output, scores | pack_states(outcome.models), record)


def _within(setting: Setting, digits: int) -> Setting:
    """A neighbourhood cannot hold more digits than there are."""
    return {k: min(v, digits) if k == "neighbours" else v for k, v in setting.items()}
