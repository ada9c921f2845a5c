"""Validate a candidate on some folds, and fit the winner on all training digits."""

from pathlib import Path

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.digits import Digits, load_folds, load_test_images
from usps_srm.estimators.trial import Trial
from usps_srm.protocol import validation as protocol
from usps_srm.protocol.bases import Base, Bases
from usps_srm.protocol.candidates import describe
from usps_srm.protocol.fits import Fits, by_trial
from usps_srm.protocol.method import Takes
from usps_srm.protocol.records import Learner, Setting
from usps_srm.protocol.trials import run_trials


def validate(
    train: Path,
    folds: Path,
    validation: list[Path],
    takes: Takes,
    learner: Learner,
    candidates: list[Setting],
    numbers: list[int],
    validated: Path,
    winners: dict[str, Setting] | None = None,
) -> None:
    """`validation` and `winners` are of the methods that it builds on."""
    digits, fold = Digits.load(train), load_folds(folds)
    bases = _bases(winners or {}, validation, validation, takes, folds)
    protocol.validate(learner, candidates, digits, fold, numbers, bases).save(validated)


def fit(
    train: Path,
    test_images: Path,
    validation: list[Path],
    base_fits: list[Path],
    takes: Takes,
    method: str,
    learner: Learner,
    winners: dict[str, Setting],
    seeds: list[int],
    fitted: Path,
    folds: Path | None = None,
) -> None:
    """It scores the test images too, whose labels it never sees."""
    setting = winners.pop(method)
    digits, images = Digits.load(train), dict.fromkeys(seeds, load_test_images(test_images))
    trials = {seed: Trial(np.arange(len(digits)), seed) for seed in seeds}
    bases = _bases(winners, base_fits, validation, takes, folds)
    fits = run_trials(learner, [setting], digits, trials, images, bases)
    for seed in seeds:  # one that blew up but still answers is kept, and the table flags it
        if not np.isfinite(fits.scores[seed]).all():
            raise UserError(
                f"{method} with {describe(setting)} diverged on seed {seed}. "
                "Take that candidate out of its grid."
            )
    fits.save(fitted)


def _bases(
    winners: dict[str, Setting],
    fits: list[Path],
    validation: list[Path],
    takes: Takes,
    folds: Path | None,
) -> Bases | None:
    def of(method: str, files: list[Path]) -> dict[int, Fits]:
        return by_trial(file for file in files if file.match(f"methods/{method}/*/*/*"))

    each = [Base(of(name, fits), won, of(name, validation)) for name, won in winners.items()]
    return Bases(each, takes, load_folds(folds) if folds else np.arange(0)) if each else None
