"""Validate and fit a committee, from the scores that its members' jobs have stored."""

import time
from pathlib import Path

import numpy as np

from usps_srm.data.digits import Digits, load_folds
from usps_srm.estimators.pooling import fit_weights, pool
from usps_srm.protocol.fits import Fits, by_trial
from usps_srm.protocol.provenance import surroundings
from usps_srm.protocol.records import FitRecord, Learner, Setting, TrialRecord
from usps_srm.protocol.selection import identity
from usps_srm.runs.paths import Paths


def validate(
    folder: Path,
    train: Path,
    folds: Path,
    held_out: list[Path],
    chosen: dict[str, Setting],
    learner: Learner,
    candidates: list[Setting],
    numbers: list[int],
    validated: Path,
) -> None:
    """Each fold is answered with weights that were fitted on the others."""
    started, labels, fold = time.time(), Digits.load(train).labels, load_folds(folds)
    answers = _held_out_scores(Paths(folder), held_out, chosen, fold)
    weights = {f: fit_weights(answers[:, fold != f], labels[fold != f]) for f in numbers}
    polls = {f: answers[:, fold == f] for f in numbers}
    fits = _pooled(polls, weights, learner, candidates, started)
    fits.record.requested = candidates
    fits.save(validated)


def fit(
    folder: Path,
    train: Path,
    folds: Path,
    held_out: list[Path],
    member_fits: list[Path],
    chosen: dict[str, Setting],
    learner: Learner,
    setting: Setting,
    seeds: list[int],
    fitted: Path,
) -> None:
    """A seed of the committee is that seed of each member. All seeds have the same weights."""
    started, run = time.time(), Paths(folder)
    answers = _held_out_scores(run, held_out, chosen, load_folds(folds))
    weights = dict.fromkeys(seeds, fit_weights(answers, Digits.load(train).labels))
    polls = {}
    for seed in seeds:
        files = run.fits_of_seed(member_fits, seed)
        polls[seed] = np.stack(
            [Fits.load(files[name]).scores[run.trial_in(files[name], seed)][0] for name in chosen]
        )
    _pooled(polls, weights, learner, [setting], started).save(fitted)


def _held_out_scores(
    run: Paths, files: list[Path], chosen: dict[str, Setting], fold: np.ndarray
) -> np.ndarray:
    """(members, n, classes): each training digit by the winning candidate that did not see it."""
    members = []
    for name, setting in chosen.items():
        own = by_trial(file for file in files if run.method_of(file) == name)
        scores = np.empty((len(fold), own[0].scores[0].shape[-1]), np.float32)
        for number, fits in own.items():
            position = list(map(identity, fits.record.settings)).index(identity(setting))
            scores[fold == number] = fits.scores[number][position]
        members.append(scores)
    return np.stack(members)


def _pooled(
    polls: dict[int, np.ndarray],
    weights: dict[int, np.ndarray],
    learner: Learner,
    settings: list[Setting],
    started: float,
) -> Fits:
    record = FitRecord(
        learner=learner,
        settings=settings,
        epochs=0,
        device="cpu",
        started=started,
        seconds=time.time() - started,
        trials=[TrialRecord(number=n, curves={}, diverged=False) for n in polls],
        **surroundings(),
    )
    scores = {n: pool(polls[n], weights[n])[None].astype(np.float32) for n in polls}
    return Fits(record, scores, {n: {"weights": weights[n]} for n in polls})
