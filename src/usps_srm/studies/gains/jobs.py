"""One method in one cell of the `gains` study. It sees test images, and no test label."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.common.storage import write_arrays
from usps_srm.data.digits import Digits, as_rows, load_test_images
from usps_srm.estimators import LeNetClassifier
from usps_srm.estimators.trial import Trial
from usps_srm.protocol.bases import Base, Bases
from usps_srm.protocol.building import build
from usps_srm.protocol.candidates import job_key
from usps_srm.protocol.caveats import edges
from usps_srm.protocol.fits import Fits
from usps_srm.protocol.folds import assign_folds
from usps_srm.protocol.records import Learner, Selection, Setting
from usps_srm.protocol.selection import select
from usps_srm.protocol.splits import subsample
from usps_srm.protocol.validation import validate
from usps_srm.studies.gains.cells import Cell

LOCAL = Learner(estimator="usps_srm.estimators.LocalRidgeClassifier")
GLOBAL = Learner(estimator="sklearn.linear_model.RidgeClassifier")
GLOBAL_DECAYS = (100, 10, 1, 0.1, 0.01)
LOCAL_TRAINING_SAMPLE = 500  # digits on which a local fit's training error is measured


@dataclass
class Unscored:
    rows: dict[str, dict[str, Any]] = field(default_factory=dict)  # by method
    answers: dict[str, np.ndarray] = field(default_factory=dict)  # each (seeds, ..., test digits)


def fit_cell(
    cell: Cell,
    method: str,
    candidates: list[Setting],
    local_candidates: list[Setting],
    digits: Digits,
    test_images: np.ndarray,
    folds: int,
    seeds: int,
) -> Unscored:
    """With `local_candidates`, the local fits on these networks and their controls too."""
    digits = subsample(digits, _size(digits, cell.part, folds))
    fold, queries, found = assign_folds(digits, folds), as_rows(test_images), Unscored()
    fixed = {"epochs": cell.epochs, "optimizer": cell.optimizer}
    learner = Learner(estimator="usps_srm.estimators.LeNetClassifier", fixed=fixed)
    selection, winner = _choose(method, learner, [[c] for c in candidates], digits, fold, None)

    networks = _train(build(learner, selection.setting), digits, queries, seeds, cell.is_watched)
    found.answers[method] = np.stack([network.predict(queries) for network in networks])
    errors = [1 - network.score(digits.rows, digits.labels) for network in networks]
    found.rows[method] = _describe(selection, digits, errors)
    found.rows[method]["diverged_seeds"] = sum(bool(network.diverged_) for network in networks)
    if cell.is_watched:
        found.answers[f"{method}/by_epoch"] = np.array([n._held_out_answers for n in networks])
    if not local_candidates:
        return found

    outputs = np.mean([network._scores(queries) for network in networks], axis=0)
    found.answers["mean_of_seeds"] = outputs.argmax(axis=1)[None]
    features = [(n.transform(digits.rows), n.transform(queries)) for n in networks]
    sample = np.random.default_rng(0).permutation(len(digits))[:LOCAL_TRAINING_SAMPLE]
    bases = Bases([Base(dict.fromkeys(winner.trials, winner))])
    for name, head, jobs in (
        ("local_srm", LOCAL, [local_candidates]),
        ("global_ridge", GLOBAL, [[{"alpha": alpha}] for alpha in GLOBAL_DECAYS]),
    ):
        choice, _ = _choose(name, head, jobs, digits, fold, bases)
        answers, errors = [], []
        for X, test_X in features:
            model = build(head, choice.setting).fit(X, digits.labels)
            answers.append(model.predict(test_X))
            errors.append(1 - model.score(X[sample], digits.labels[sample]))
        found.answers[name], found.rows[name] = np.stack(answers), _describe(choice, digits, errors)
    return found


def _size(digits: Digits, part: int, folds: int) -> int:
    """On a small set, enough that every fold has every class."""
    rarest = np.unique(digits.labels, return_counts=True)[1].min()
    fewest = math.ceil((folds + 1) * len(digits) / rarest)
    return min(len(digits), max(len(digits) // part, fewest))


def _choose(
    method: str,
    learner: Learner,
    jobs: list[list[Setting]],
    digits: Digits,
    fold: np.ndarray,
    bases: Bases | None,
) -> tuple[Selection, Fits]:
    """As the table does. The settings of a job share a fit."""
    numbers = range(fold.max() + 1)
    fits = {
        job_key(job[0], ()): validate(learner, job, digits, fold, numbers, bases) for job in jobs
    }
    order = [setting for job in jobs for setting in job]
    selection = select(method, order, list(fits.items()), digits.labels, fold)
    return selection, fits[selection.chosen.job]


def _train(
    network: Any, digits: Digits, queries: np.ndarray, seeds: int, is_watched: bool
) -> list[LeNetClassifier]:
    """The test images are held out under a label of 0, which nothing looks at."""
    X = np.vstack([digits.rows, queries])
    y = np.pad(digits.labels, (0, len(queries)))
    rows, watched = np.arange(len(digits)), np.arange(len(digits), len(X) if is_watched else 0)
    return list(network._fit_each(X, y, [Trial(rows, seed, watched) for seed in range(seeds)]))


def _describe(selection: Selection, digits: Digits, train_errors: list[float]) -> dict[str, Any]:
    losses = selection.chosen.curves.get("held_out_loss")
    return {
        "train_size": len(digits),
        "seeds": len(train_errors),
        "setting": selection.label,
        "edge": edges(selection),
        "status": selection.chosen.status,
        "validation_error_pct": selection.chosen.error_pct,
        "overfit_pct": 100 * (losses[-1] / min(losses) - 1) if losses else None,
        "train_error_pct": 100 * float(np.mean(train_errors)),
        "commit": selection.chosen.commit,
    }


def map_gains(
    train: Path,
    test_images: Path,
    cell: Cell,
    method: str,
    candidates: list[Setting],
    local_candidates: list[Setting],
    folds: int,
    seeds: int,
    unscored: Path,
) -> None:
    digits, images = Digits.load(train), load_test_images(test_images)
    found = fit_cell(cell, method, candidates, local_candidates, digits, images, folds, seeds)
    write_arrays(unscored, found.answers, found.rows)
