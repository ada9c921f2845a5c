"""Other ways to divide the same digits."""

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.digits import Digits

SEED = 0  # fixed once: a split that is drawn again until it suits proves nothing


def pool(train: Digits, test: Digits) -> tuple[Digits, Digits]:
    """Both parts shuffled together and split at the same sizes, so that they are drawn alike."""
    images, labels = np.vstack([train.images, test.images]), np.hstack([train.labels, test.labels])
    both = Digits(images, labels, train.classes)
    order = np.random.default_rng(SEED).permutation(len(both))
    return both.take(np.sort(order[: len(train)])), both.take(np.sort(order[len(train) :]))


def subsample(digits: Digits, size: int) -> Digits:
    """Each class keeps its share, and a smaller part lies within a larger."""
    if size > len(digits):
        raise UserError(f"train_size is {size}, but there are only {len(digits)} training digits.")
    rng, depth = np.random.default_rng(SEED), np.empty(len(digits))
    for label in np.unique(digits.labels):
        rows = np.flatnonzero(digits.labels == label)
        depth[rows] = (rng.permutation(len(rows)) + 0.5) / len(rows)
    return digits.take(np.sort(np.argsort(depth, kind="stable")[:size]))
