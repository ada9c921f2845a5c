"""Choose a method's candidate."""

import sys
from pathlib import Path

from usps_srm.data.digits import Digits, load_folds
from usps_srm.protocol.fits import Fits
from usps_srm.protocol.records import Setting
from usps_srm.protocol.selection import select

FAULTS = {"diverged": "diverged", "guessing": "did no better than guessing"}


def run(
    method: str,
    train: Path,
    folds: Path,
    validated: list[Path],
    order: list[Setting],
    selection: Path,
) -> None:
    jobs = [(path.parent.name, Fits.load(path)) for path in validated]
    digits = Digits.load(train)
    made = select(method, order, jobs, digits.labels, load_folds(folds), digits.groups)
    for candidate in made.candidates:
        if fault := FAULTS.get(candidate.status):
            print(f"Warning: {method} with {candidate.label} {fault}.", file=sys.stderr)
    made.save(selection)
