"""Pick-to-Learn (Paccagnan, Campi and Garatti 2023) on ridge regression with a Gaussian kernel.

Add the worst-read digit to a set, and refit on that set alone, until all others are read rightly.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve


@dataclass(frozen=True)
class KernelRidge:
    width: float  # of the kernel, on features of length 1
    decay: float

    def kernel(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        squares = np.square(X).sum(axis=1)[:, None] + np.square(Z).sum(axis=1) - 2 * X @ Z.T
        return np.exp(-squares / (2 * self.width**2))

    def scores(self, X: np.ndarray, targets: np.ndarray, queries: np.ndarray) -> np.ndarray:
        """(queries, classes), from a fit on `X` alone."""
        gram = self.kernel(X, X) + self.decay * np.eye(len(X))
        return self.kernel(queries, X) @ solve(gram, targets, assume_a="pos")


def pick(machine: KernelRidge, X: np.ndarray, targets: np.ndarray, most: int) -> np.ndarray:
    """The picked rows in turn. It gives up at `most`. `targets` are one-hot."""
    # Ties, as at the start, must be broken by what a digit is, and not by where it stands.
    order = np.lexsort(np.hstack([targets, X]).T)
    X, targets, picked = X[order], targets[order], list[int]()
    scores, cholesky = np.zeros(targets.shape), np.empty((min(most, len(X)), len(X)))
    while True:
        margins = (scores * targets).sum(axis=1) - np.where(targets, -np.inf, scores).max(axis=1)
        margins[picked] = np.inf
        worst, k = int(margins.argmin()), len(picked)
        if margins[worst] > 0 or k == most:
            return order[picked]
        # The refit is one more step of Cholesky's factorisation.
        unexplained = machine.kernel(X, X[[worst]])[:, 0] - cholesky[:k, worst] @ cholesky[:k]
        pivot = unexplained[worst] + machine.decay
        scores += np.outer(unexplained / pivot, targets[worst] - scores[worst])
        cholesky[k] = unexplained / np.sqrt(pivot)
        picked.append(worst)
