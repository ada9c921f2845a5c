"""The choice among a method's candidates, from held-out training digits alone."""

from dataclasses import dataclass

import numpy as np

GUESSING = 0.95  # of the error of always naming the commonest class
TELLING = 20  # errors that guessing must make on one fold, for that fold to be judged alone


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
    severity = np.where(diverged, 2, _is_guessing(wrong, labels, folds))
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


def _is_guessing(wrong: np.ndarray, labels: np.ndarray, folds: list[np.ndarray]) -> np.ndarray:
    def guessing_errors(rows: np.ndarray) -> int:
        return int(rows.sum() - np.bincount(labels[rows]).max())

    judged = [np.ones(len(labels), bool), *(f for f in folds if guessing_errors(f) >= TELLING)]
    return np.any([wrong[:, r].sum(axis=1) >= GUESSING * guessing_errors(r) for r in judged], 0)
