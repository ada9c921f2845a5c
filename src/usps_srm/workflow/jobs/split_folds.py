"""Say which fold holds out each training digit."""

from pathlib import Path

from usps_srm.common.storage import write_arrays
from usps_srm.data.digits import Digits
from usps_srm.protocol.folds import assign_folds


def run(train: Path, count: int, folds: Path) -> None:
    write_arrays(folds, {"fold": assign_folds(Digits.load(train), count)})
