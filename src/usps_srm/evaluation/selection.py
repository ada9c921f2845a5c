"""The choice among a method's candidates, from held-out training digits alone."""

from dataclasses import dataclass

import numpy as np

GUESSING = 0.95  # of the error of always naming the commonest class


@dataclass(frozen=True)
class Standing:
    errors: int
    error_pct: float
    fold_error_pct: list[float]
    behind_pct: float  # this candidate's error less the winner's
    behind_se_pct: float  # the standard error of that paired difference
    status: str  # ok, guessing or diverged
    chosen: bool


def rank(
    predicted: np.ndarray, diverged: np.ndarray, labels: np.ndarray, fold: np.ndarray
) -> list[Standing]:
    """Fewest errors wins, and a tie goes to the first. Failed candidates come after all others.

    `predicted` is (candidates, n), each digit by the model that did not see it.
    `diverged` is (candidates,); `labels` and `fold` are (n,).
    """
    wrong = predicted != labels
    folds = [fold == number for number in np.unique(fold)]
    by_fold = np.stack([wrong[:, rows].mean(axis=1) for rows in folds], axis=1)
    guess = np.array([1 - np.bincount(labels[rows]).max() / rows.sum() for rows in folds])
    severity = np.where(diverged, 2, (by_fold >= GUESSING * guess).any(axis=1))
    winner = np.lexsort((wrong.sum(axis=1), severity))[0]
    behind = 100 * (wrong.astype(float) - wrong[winner])
    return [
        Standing(
            errors=int(wrong[i].sum()),
            error_pct=float(100 * wrong[i].mean()),
            fold_error_pct=(100 * by_fold[i]).tolist(),
            behind_pct=float(behind[i].mean()),
            behind_se_pct=float(behind[i].std(ddof=1) / np.sqrt(len(labels))),
            status=("ok", "guessing", "diverged")[severity[i]],
            chosen=bool(i == winner),
        )
        for i in range(len(predicted))
    ]
