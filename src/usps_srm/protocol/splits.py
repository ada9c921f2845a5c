"""Other ways to divide the same digits."""

from dataclasses import replace

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.digits import Digits

SEED = 0  # fixed once: a split that is drawn again until it suits proves nothing
USPS_BLOCK = 20  # rows; benchmarks/blocks.py gives the reason


def in_blocks(digits: Digits, first_id: int = 0, length: int = USPS_BLOCK) -> Digits:
    """USPS names no writers, but its rows come in runs from one envelope. Blocks stand for them."""
    return replace(digits, groups=first_id + np.arange(len(digits)) // length)


def pool(train: Digits, test: Digits) -> tuple[Digits, Digits]:
    """Both parts shuffled together and split anew, so that they are drawn alike.

    Groups stay whole, and the sizes stay as near to what they were as that allows.
    """
    images, labels = np.vstack([train.images, test.images]), np.hstack([train.labels, test.labels])
    groups = files = None
    if train.groups is not None and test.groups is not None:
        groups = np.hstack([train.groups, test.groups])
    if train.files is not None or test.files is not None:
        files = np.hstack([[""] * len(p) if p.files is None else p.files for p in (train, test)])
    both = Digits(images, labels, train.classes, groups, files)
    ids = np.arange(len(both)) if groups is None else groups
    names, sizes = np.unique(ids, return_counts=True)
    order = np.random.default_rng(SEED).permutation(len(names))
    count = 1 + np.abs(sizes[order].cumsum()[:-1] - len(train)).argmin()
    trains = np.isin(ids, names[order[:count]])
    return both.take(np.flatnonzero(trains)), both.take(np.flatnonzero(~trains))


def subsample(digits: Digits, size: int) -> Digits:
    """Each class keeps its share, and a smaller part lies within a larger.

    Digits are drawn singly and keep their groups, so folds still hold out what is left of each.
    """
    if size > len(digits):
        raise UserError(f"train_size is {size}, but there are only {len(digits)} training digits.")
    rng, depth = np.random.default_rng(SEED), np.empty(len(digits))
    for label in np.unique(digits.labels):
        rows = np.flatnonzero(digits.labels == label)
        depth[rows] = (rng.permutation(len(rows)) + 0.5) / len(rows)
    return digits.take(np.sort(np.argsort(depth, kind="stable")[:size]))
