"""How much it flatters the nearest neighbour to mix writers, on a folder of raw scans.

Usage: python benchmarks/writers.py FOLDER PATTERN

PATTERN takes the writer from a picture's name, as the config's `groups` does.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from usps_srm.data.dataset import decode
from usps_srm.data.groups import find_groups
from usps_srm.data.readers import read_examples
from usps_srm.protocol.folds import assign_folds
from usps_srm.protocol.statistics import error_interval

FOLDS = 5


def main(folder: Path, pattern: str) -> None:
    examples = read_examples(folder, "train")
    digits, (writers,) = decode(examples, None).digits, find_groups((pattern,), examples)
    print(f"{len(digits)} digits by {len(np.unique(writers))} writers, in {FOLDS} folds.")
    for name, groups in (("apart", writers), ("mixed", None)):
        folds = PredefinedSplit(assign_folds(replace(digits, groups=groups), FOLDS))
        predicted = cross_val_predict(KNeighborsClassifier(1), digits.rows, digits.labels, cv=folds)
        wrong = (predicted != digits.labels)[None]
        low, high = error_interval(wrong, groups=groups)
        print(f"Writers {name}: {wrong.mean():.2%} ({low:.2%} to {high:.2%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
