"""Were two sets of digits drawn alike? A permutation test on their kernel mean discrepancy."""

from collections.abc import Iterator

import numpy as np
from sklearn.kernel_approximation import RBFSampler

from usps_srm.data.digits import Digits
from usps_srm.studies.certificates.candidates import SEED
from usps_srm.studies.certificates.certified import Measured
from usps_srm.studies.certificates.edges import edge_features

SHUFFLES = 1999
BATCH = 250


def discrepancy_test(
    first: np.ndarray, second: np.ndarray, shuffles: int = SHUFFLES
) -> tuple[float, float]:
    """The squared distance between their means under a Gaussian kernel, and its p-value.

    Random features stand in for the kernel. That costs a little power, and no exactness.
    """
    features = RBFSampler(gamma=1, n_components=512, random_state=SEED)
    both = features.fit_transform(np.vstack([first, second]))
    contrast = np.repeat([1 / len(first), -1 / len(second)], [len(first), len(second)])
    observed, rng, as_large = np.square(contrast @ both).sum(), np.random.default_rng(SEED), 0
    for start in range(0, shuffles, BATCH):
        shuffled = rng.permuted(np.tile(contrast, (min(BATCH, shuffles - start), 1)), axis=1)
        as_large += np.sum(np.square(shuffled @ both).sum(axis=1) >= observed - 1e-12)
    return float(observed), float((1 + as_large) / (1 + shuffles))


def compare_parts(digits: Digits, test_images: np.ndarray) -> Iterator[Measured]:
    statistic, p = discrepancy_test(edge_features(digits.images), edge_features(test_images))
    row = {"kind": "two_sample", "test": "images", "n": len(digits), "statistic": statistic}
    yield Measured(row | {"p_value": p}, np.empty((0, len(test_images))))
