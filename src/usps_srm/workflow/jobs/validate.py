"""Validate a candidate on some folds."""

from pathlib import Path

from usps_srm.data.digits import Digits, load_folds
from usps_srm.protocol.fits import by_trial
from usps_srm.protocol.records import Learner, Setting
from usps_srm.protocol.validation import validate


def run(
    train: Path,
    folds: Path,
    base: list[Path],
    learner: Learner,
    candidates: list[Setting],
    numbers: list[int],
    validated: Path,
) -> None:
    digits, fold = Digits.load(train), load_folds(folds)
    validate(learner, candidates, digits, fold, numbers, by_trial(base)).save(validated)
