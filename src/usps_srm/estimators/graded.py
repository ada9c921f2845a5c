"""Any scikit-learn classifier, seeded throughout and with a score for every class."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy, deepcopy
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.svm import SVC, NuSVC
from sklearn.utils import check_random_state

from usps_srm.estimators.base import Classifier

SEED_STRIDE = 10_000  # above every seed of a run
_GLOBAL_GENERATOR = threading.RLock()


class GradedClassifier(Classifier):
    """`random_state` seeds `estimator`, and each of its parts that has no seed of its own."""

    def __init__(self, estimator: Any, random_state: int = 0) -> None:
        self.estimator = estimator
        self.random_state = random_state

    def _learn(self, X: np.ndarray, labels: np.ndarray) -> None:
        self.estimator_ = _fresh(self.estimator)
        unseeded = [
            name
            for name, value in self.estimator_.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        # The outermost gets the seed itself. The others differ, as an ensemble's members must.
        unseeded.sort(key=lambda name: name.count("__"))
        seeds = {name: self.random_state + i * SEED_STRIDE for i, name in enumerate(unseeded)}
        if seeds:
            self.estimator_.set_params(**seeds)
        with _global_seed(self.random_state):
            self.estimator_.fit(X, labels)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        with _global_seed(self.random_state):
            return grades(self.estimator_, X, len(self.classes_))


def grades(classifier: Any, X: np.ndarray, classes: int) -> np.ndarray:
    """(n, classes): the classifier's own, if it has any. Its `predict` always names the class."""
    scores = np.zeros((len(X), classes))
    if isinstance(classifier, SVC | NuSVC) and classes > 2:
        scores = _worst_duels(classifier, X)
    elif hasattr(classifier, "decision_function"):
        values = classifier.decision_function(X)
        values = np.stack([-values, values], axis=1) if values.ndim == 1 else values
        scores = values if values.shape == scores.shape else scores
    elif hasattr(classifier, "predict_proba"):
        scores = classifier.predict_proba(X).astype(float)
    return _favour(scores, _class_numbers(classifier.predict(X), len(X), classes))


def _fresh(estimator: Any) -> Any:
    """A user's class need not survive `clone`, and may hold what cannot be copied, as a module."""
    try:
        return deepcopy(estimator)
    except TypeError:
        return copy(estimator)


def _class_numbers(answers: Any, count: int, classes: int) -> np.ndarray:
    answers = np.ravel(answers)
    if len(answers) != count:
        raise ValueError(f"it gave {len(answers)} answers for {count} digits.")
    if strays := [answer for answer in answers.tolist() if answer not in range(classes)]:
        raise ValueError(
            f"it predicts {strays[0]!r}, which is not one of the classes 0 to {classes - 1} that "
            "it was fitted on. Every digit needs a class, outliers too."
        )
    return answers.astype(int)


def _worst_duels(machine: SVC | NuSVC, X: np.ndarray) -> np.ndarray:
    """Each class's least margin against another. scikit-learn's votes say little of doubt."""
    duels = copy(machine).set_params(decision_function_shape="ovo").decision_function(X)
    scores = np.full((len(X), len(machine.classes_)), np.inf)
    for margins, pair in zip(duels.T, combinations(range(scores.shape[1]), 2), strict=True):
        scores[:, pair] = np.minimum(scores[:, pair], np.outer(margins, [1, -1]))
    return scores


def _favour(scores: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Where scores and prediction disagree, or tie, put the prediction just ahead."""
    top = scores.max(axis=1)
    lagging = scores.argmax(axis=1) != predicted
    scores[lagging, predicted[lagging]] = (top + 1e-4 * (1 + np.abs(top)))[lagging]
    return scores


@contextmanager
def _global_seed(seed: int) -> Iterator[None]:
    """For parts that `get_params` does not show, such as a shuffling `KFold`."""
    generator = check_random_state(None)  # NumPy's global one
    with _GLOBAL_GENERATOR:  # threads would draw each other's numbers
        before = generator.get_state()
        generator.seed(seed)
        try:
            yield
        finally:
            generator.set_state(before)
