"""Fit a scikit-learn classifier on a split, and keep what a structure needs of it."""

from collections.abc import Callable

import numpy as np
from sklearn.base import ClassifierMixin

from usps_srm.data.digits import Digits, as_rows
from usps_srm.studies.structures.elements import Machine, Split
from usps_srm.theory.bounds import empirical_risk


def fit_machine(
    classifier: ClassifierMixin,
    split: Split,
    h: float,
    inputs: Callable[[np.ndarray], np.ndarray] = as_rows,
) -> Machine:
    classifier.fit(inputs(split.fit.images), split.fit.labels)

    def error(digits: Digits) -> float:
        return float(empirical_risk(digits.labels, classifier.predict(inputs(digits.images))))

    test_predictions = classifier.predict(inputs(split.test_images))
    return Machine(h, len(split.fit), error(split.fit), error(split.held_out), test_predictions)
