"""Running a learner on some folds or seeds, and getting one of those models back."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.digits import Digits, as_rows
from usps_srm.estimators.trial import History, Trial
from usps_srm.protocol.bases import Bases
from usps_srm.protocol.building import build
from usps_srm.protocol.fits import Fits
from usps_srm.protocol.measures import mean_squared_error
from usps_srm.protocol.method import LENET
from usps_srm.protocol.provenance import surroundings
from usps_srm.protocol.records import FitRecord, Learner, Setting, TrialRecord

TRAINING_SAMPLE = 300  # for the training error of all but networks, as a local fit on each is slow


def run_trials(
    learner: Learner,
    settings: list[Setting],
    digits: Digits,
    trials: dict[int, Trial],
    images: dict[int, np.ndarray],
    bases: Bases | None = None,
) -> Fits:
    """Fit one model a trial, which all `settings` share, and score that trial's `images`.

    With `bases`, a trial works on what it takes from their fits of the same number.
    """
    estimator, device = build(learner, settings[0]), _device_type(learner)
    queries = {number: as_rows(own) for number, own in images.items()}
    started, seen = time.time(), dict.fromkeys(trials, digits.rows)
    if bases and bases.takes == "weights":
        [base], bases = bases.each, None
        trials = {n: replace(t, start=base.fits[n].weights[n]) for n, t in trials.items()}
    with _explaining_refusals(learner, settings[0]):
        if bases:
            models = {}
            for n, trial in trials.items():
                X, queries[n] = _taken(bases, n, digits, trial, queries[n], device)
                whole, seen[n] = Trial(np.arange(len(X)), trial.seed), X
                [models[n]] = estimator._fit_each(X, digits.labels[trial.rows], [whole])
        else:
            fitted = estimator._fit_each(digits.rows, digits.labels, list(trials.values()))
            models = dict(zip(trials, fitted, strict=True))
        scores = {n: m._sweep(queries[n], settings).astype(np.float32) for n, m in models.items()}
        on_training = {
            n: _on_training_digits(models[n], learner, seen[n], digits.labels)
            for n, trial in trials.items()
            # A final fit. Scores are held-out ones, so a fit to them has no training error.
            if len(trial.rows) == len(digits) and not (bases and bases.takes == "scores")
        }

    record = FitRecord(
        learner=learner,
        settings=settings,
        epochs=getattr(estimator, "epochs", 0),
        device=device,
        started=started,
        seconds=time.time() - started,
        trials=[
            TrialRecord(
                number=n,
                curves=getattr(m, "curves_", {}),
                diverged=getattr(m, "diverged_", False),
                **on_training.get(n, {}),
            )
            for n, m in models.items()
        ],
        **surroundings(),
    )
    weights = {n: m._weights() for n, m in models.items() if hasattr(m, "_weights")}
    return Fits(record, scores, weights)


def _on_training_digits(
    model: Any, learner: Learner, X: np.ndarray, labels: np.ndarray
) -> dict[str, Any]:
    if not hasattr(model, "curves_"):
        sample = np.random.default_rng(0).permutation(len(X))[:TRAINING_SAMPLE]
        X, labels = X[sample], labels[sample]
    scores = model._scores(X)
    return {
        "train_error_pct": 100 * float(np.mean(scores.argmax(axis=1) != labels)),
        "train_mse": mean_squared_error(scores, labels) if learner.estimator == LENET else None,
    }


def _taken(
    bases: Bases, number: int, digits: Digits, trial: Trial, queries: np.ndarray, device: str
) -> tuple[np.ndarray, np.ndarray]:
    """For the trial's training digits, and for `queries`."""
    if bases.takes == "scores":
        taken = [(b.held_out_scores(bases.fold)[trial.rows], b.scores(number)) for b in bases.each]
    else:
        networks = [restore(base.fits[number], number, device) for base in bases.each]
        taken = [(n.transform(digits.rows[trial.rows]), n.transform(queries)) for n in networks]
    trained_on, asked = zip(*taken, strict=True)
    return np.hstack(trained_on), np.hstack(asked)


def restore(fits: Fits, number: int, device: str = "cpu", root: Path = Path()) -> Any:
    """One trial's model, from its weights."""
    trial, classes = fits.trials[number], fits.scores[number].shape[-1]
    network = _template(fits, number, device, root)
    try:
        return network._restore(
            fits.weights[number], classes, History(trial.curves, trial.diverged)
        )
    except RuntimeError as error:
        name = fits.record.learner.own or fits.record.learner.estimator
        raise UserError(f"{name} has changed: its stored weights no longer fit. {error}") from error


def refit(fits: Fits, seed: int, X: np.ndarray, y: np.ndarray, root: Path = Path()) -> Any:
    """One seed of a `fit` job, for an estimator that has no array form."""
    with _explaining_refusals(fits.record.learner, fits.record.settings[0]):
        return _template(fits, seed, "cpu", root).fit(X, y)


def _template(fits: Fits, seed: int, device: str, root: Path) -> Any:
    estimator = build(fits.record.learner, fits.record.settings[0], root)._with_seed(seed)
    placed = {"device": device, "epochs": fits.record.epochs}
    return estimator.set_params(**{k: v for k, v in placed.items() if hasattr(estimator, k)})


def _device_type(learner: Learner) -> str:
    if learner.fixed.get("device", "cpu") == "cpu":  # spares those that need no torch its import
        return "cpu"
    from usps_srm.estimators.devices import resolve_device

    return resolve_device(learner.fixed["device"]).type


@contextmanager
def _explaining_refusals(learner: Learner, setting: Setting) -> Iterator[None]:
    try:
        yield
    except ValueError as error:  # how scikit-learn says that a setting does not suit the data
        name = learner.own or learner.estimator
        raise UserError(f"{name} with {setting} fails on these digits: {error}") from error
