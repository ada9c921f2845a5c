"""The lecture notes' maximum-margin classifier."""

import warnings
from typing import ClassVar

import numpy as np
from sklearn.svm import SVC

from usps_srm.estimators.base import POSITIVE, Classifier
from usps_srm.estimators.graded import grades

LARGE = 20_000


class MaxMarginClassifier(Classifier):
    """A support vector machine with a Gaussian kernel, one class against one.

    A class's score is its narrowest margin against any other.

    Parameters
    ----------
    C : float, default=10.0
        The cost of a point inside the margin.
    gamma : float, default=0.012
        The kernel is exp(-gamma |x - x'|^2). The default suits 256 pixels in [-1, 1].

    Examples
    --------
    >>> from usps_srm.estimators import MaxMarginClassifier
    >>> svm = MaxMarginClassifier(gamma=1.0).fit([[0], [1], [4], [5]], ["a", "a", "b", "b"])
    >>> print(svm.predict([[0.5], [4.5]]))
    ['a' 'b']
    """

    _parameter_constraints: ClassVar = {"C": POSITIVE, "gamma": POSITIVE}

    def __init__(self, C: float = 10.0, gamma: float = 0.012) -> None:
        self.C = C
        self.gamma = gamma

    def _learn(self, X: np.ndarray, labels: np.ndarray) -> None:
        if len(X) > LARGE:
            warnings.warn(
                f"max_margin's time grows about as the square of the {len(X)} training digits, "
                "so it may take long. To skip it in a run, leave it out of `methods`.",
                stacklevel=3,
            )
        # The seed affects no answer. Without one, SVC draws from NumPy's global state.
        self.machine_ = SVC(C=self.C, gamma=self.gamma, break_ties=True, random_state=0)
        self.machine_.fit(X, labels)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return grades(self.machine_, X, len(self.classes_))
