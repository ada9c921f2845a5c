"""A scikit-learn classifier, on the pixels, as a `Model`."""

from typing import Any

import numpy as np

from usps_srm.data.digits import Digits
from usps_srm.learners.base import Model


class ClassifierModel(Model):
    def __init__(self, classifier: Any, digits: Digits) -> None:
        self.classifier = classifier.fit(digits.images.reshape(len(digits), -1), digits.labels)
        self.classes = len(digits.classes)

    def scores(self, images: np.ndarray) -> np.ndarray:
        """The classifier's own grades if it has any. Its `predict` always names the class."""
        pixels = images.reshape(len(images), -1)
        grades = np.zeros((len(images), self.classes))
        if hasattr(self.classifier, "decision_function"):
            values = self.classifier.decision_function(pixels)
            values = np.stack([-values, values], axis=1) if values.ndim == 1 else values
            grades = values if values.shape == grades.shape else grades
        elif hasattr(self.classifier, "predict_proba"):
            grades = self.classifier.predict_proba(pixels).astype(float)
        return _favour(grades, self.classifier.predict(pixels).astype(int).ravel())


def _favour(grades: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Where grades and prediction disagree, or tie, put the prediction just ahead."""
    top = grades.max(axis=1)
    lagging = grades.argmax(axis=1) != predicted
    grades[lagging, predicted[lagging]] = (top + 1e-4 * (1 + np.abs(top)))[lagging]
    return grades
