"""The lecture notes' maximum-margin classifier, with a Gaussian kernel."""

import sys

import numpy as np
from sklearn.svm import SVC

from usps_srm.data.digits import Digits
from usps_srm.learners.base import Model, Task

LARGE = 20_000


class MaxMargin(Model):
    def __init__(self, machine: SVC, digits: Digits) -> None:
        self.machine = machine.fit(digits.images.reshape(len(digits), -1), digits.labels)

    def scores(self, images: np.ndarray) -> np.ndarray:
        """Votes of the one-against-one machines. Their margins break ties."""
        values = self.machine.decision_function(images.reshape(len(images), -1))
        return np.stack([-values, values], axis=1) if values.ndim == 1 else values


def fit(task: Task) -> list[MaxMargin]:
    if len(task.digits) > LARGE:
        print(
            f"Warning: max_margin's time grows about as the square of the {len(task.digits)} "
            "training digits, so it may take long. To skip it, leave it out of `methods`.",
            file=sys.stderr,
        )
    c, gamma = task.setting["C"], task.setting["gamma"]
    return [MaxMargin(SVC(C=c, gamma=gamma), task.digits.take(t.rows)) for t in task.trials]
