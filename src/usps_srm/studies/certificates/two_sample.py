"""Were two sets of digits drawn alike? Permutation tests, which move groups whole."""

import numpy as np
import pandas as pd
from sklearn.kernel_approximation import RBFSampler

from usps_srm.studies.certificates.candidates import SEED
from usps_srm.studies.edges import edge_features

SHUFFLES = 1999
BATCH = 250


def kernel_features(images: np.ndarray) -> np.ndarray:
    """Random features stand in for a Gaussian kernel. That costs some power, and no exactness."""
    sampler = RBFSampler(gamma=1, n_components=512, random_state=SEED)
    return sampler.fit_transform(edge_features(images))


def by_draw(values: list[np.ndarray], groups: list[np.ndarray | None]) -> list[np.ndarray]:
    """Each set's (digits, features) as (draws, features): group means, if both have groups."""
    if any(own is None for own in groups):
        return values
    pairs = zip(values, groups, strict=True)
    return [pd.DataFrame(rows).groupby(own).mean().to_numpy() for rows, own in pairs]


def discrepancy_test(
    first: np.ndarray, second: np.ndarray, shuffles: int = SHUFFLES
) -> tuple[float, float]:
    """The squared distance between the means of two (draws, features), and its p-value."""
    both = np.vstack([first, second])
    contrast = np.repeat([1 / len(first), -1 / len(second)], [len(first), len(second)])
    observed, rng, as_large = np.square(contrast @ both).sum(), np.random.default_rng(SEED), 0
    for start in range(0, shuffles, BATCH):
        shuffled = rng.permuted(np.tile(contrast, (min(BATCH, shuffles - start), 1)), axis=1)
        as_large += np.sum(np.square(shuffled @ both).sum(axis=1) >= observed - 1e-12)
    return float(observed), float((1 + as_large) / (1 + shuffles))
