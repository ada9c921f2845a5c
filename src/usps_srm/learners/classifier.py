"""A scikit-learn classifier, on the pixels, as a `Model`."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.svm import SVC, NuSVC

from usps_srm.data.digits import Digits
from usps_srm.errors import UserError
from usps_srm.learners.base import Model


class ClassifierModel(Model):
    def __init__(self, classifier: Any, digits: Digits) -> None:
        self.classifier, self.classes = classifier, len(digits.classes)
        with self._explaining_refusals():
            classifier.fit(digits.images.reshape(len(digits), -1), digits.labels)

    def scores(self, images: np.ndarray) -> np.ndarray:
        with self._explaining_refusals():
            return self._grades(images.reshape(len(images), -1))

    @contextmanager
    def _explaining_refusals(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:  # how scikit-learn says that a setting does not suit the data
            raise UserError(f"{self.classifier!r} refuses these digits: {error}") from error

    def _grades(self, pixels: np.ndarray) -> np.ndarray:
        """The classifier's own, if it has any. Its `predict` always names the class."""
        grades = np.zeros((len(pixels), self.classes))
        if isinstance(self.classifier, SVC | NuSVC) and self.classes > 2:
            grades = _worst_duels(self.classifier, pixels)
        elif hasattr(self.classifier, "decision_function"):
            values = self.classifier.decision_function(pixels)
            values = np.stack([-values, values], axis=1) if values.ndim == 1 else values
            grades = values if values.shape == grades.shape else grades
        elif hasattr(self.classifier, "predict_proba"):
            grades = self.classifier.predict_proba(pixels).astype(float)
        return _favour(grades, self.classifier.predict(pixels).astype(int).ravel())


def _worst_duels(machine: SVC | NuSVC, pixels: np.ndarray) -> np.ndarray:
    """Each class's least margin against another. scikit-learn's votes say little of doubt."""
    duels = copy(machine).set_params(decision_function_shape="ovo").decision_function(pixels)
    grades = np.full((len(pixels), len(machine.classes_)), np.inf)
    for margins, pair in zip(duels.T, combinations(range(grades.shape[1]), 2), strict=True):
        grades[:, pair] = np.minimum(grades[:, pair], np.outer(margins, [1, -1]))
    return grades


def _favour(grades: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Where grades and prediction disagree, or tie, put the prediction just ahead."""
    top = grades.max(axis=1)
    lagging = grades.argmax(axis=1) != predicted
    grades[lagging, predicted[lagging]] = (top + 1e-4 * (1 + np.abs(top)))[lagging]
    return grades
