"""Say which fold holds out each training digit."""

from pathlib import Path

from usps_srm.data.digits import Digits
from usps_srm.evaluation.folds import assign_folds
from usps_srm.storage import write_arrays


def run(train: Path, count: int, folds: Path) -> None:
    write_arrays(folds, {"fold": assign_folds(Digits.load(train), count)})
