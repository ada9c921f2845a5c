"""The choice among a method's candidates, from held-out training digits alone."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.protocol.candidates import describe, file_key, identity
from usps_srm.protocol.fits import Fits
from usps_srm.protocol.records import Candidate, Selection, Setting
from usps_srm.protocol.statistics import standard_error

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


@dataclass(frozen=True)
class HeldOut:
    """One candidate on one fold."""

    job: str
    fits: Fits
    fold: int
    position: int  # among the settings that shared the fit

    @property
    def setting(self) -> Setting:
        return self.fits.record.settings[self.position]


def select(
    method: str,
    order: list[Setting],
    jobs: list[tuple[str, Fits]],
    labels: np.ndarray,
    fold: np.ndarray,
    groups: np.ndarray | None = None,
) -> Selection:
    """`order` lists the settings as the grid does, which decides ties."""
    by_request: dict[str, list[HeldOut]] = defaultdict(list)
    for job, fits in jobs:
        for position, asked in enumerate(fits.record.requested):
            by_request[identity(asked)] += [HeldOut(job, fits, n, position) for n in fits.trials]
    in_order = [by_request[identity(setting)] for setting in order]
    # On a small set, several requested neighbourhoods shrink to the same candidate.
    candidates = list({identity(parts[0].setting): parts for parts in in_order}.values())

    predicted = np.empty((len(candidates), len(labels)), np.int64)
    for row, parts in zip(predicted, candidates, strict=True):
        for part in parts:
            row[fold == part.fold] = part.fits.scores[part.fold][part.position].argmax(axis=1)
    diverged = [any(p.fits.has_diverged(p.fold, p.position) for p in parts) for parts in candidates]
    if all(diverged):
        raise UserError(f"every candidate of {method} diverged. Give its grid gentler values.")
    standings = rank(predicted, np.array(diverged), labels, fold, groups)
    return Selection(
        method=method,
        candidates=[
            Candidate(**_describe(parts), **asdict(standing))
            for parts, standing in zip(candidates, standings, strict=True)
        ],
    )


def rank(
    predicted: np.ndarray,
    diverged: np.ndarray,
    labels: np.ndarray,
    fold: np.ndarray,
    groups: np.ndarray | None = None,
) -> list[Standing]:
    """Fewest errors wins, and a tie goes to the first. Failed candidates come after all others.

    `predicted` is (candidates, n), each digit by the model that did not see it.
    `diverged` is (candidates,); `labels`, `fold` and `groups` are (n,).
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
            behind_se_pct=standard_error(behind[i], groups),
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


def _describe(parts: list[HeldOut]) -> dict[str, Any]:
    first, curves = parts[0], [part.fits.trials[part.fold].curves for part in parts]
    records = [part.fits.record for part in parts]
    return {
        "setting": first.setting,
        "label": describe(first.setting),
        "key": file_key(first.setting),
        "job": first.job,
        "curves": {name: np.mean([c[name] for c in curves], axis=0).tolist() for name in curves[0]},
        **records[0].share(sum(r.seconds / len(r.trials) / len(r.settings) for r in records)),
    }
