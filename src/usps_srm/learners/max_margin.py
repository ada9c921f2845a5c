"""The lecture notes' maximum-margin classifier, with a Gaussian kernel."""

import sys

from sklearn.svm import SVC

from usps_srm.learners.base import Task
from usps_srm.learners.classifier import ClassifierModel

LARGE = 20_000


def fit(task: Task) -> list[ClassifierModel]:
    if len(task.digits) > LARGE:
        print(
            f"Warning: max_margin's time grows about as the square of the {len(task.digits)} "
            "training digits, so it may take long. To skip it, leave it out of `methods`.",
            file=sys.stderr,
        )
    return [
        ClassifierModel(SVC(**task.setting, break_ties=True), task.digits.take(trial.rows))
        for trial in task.trials
    ]
