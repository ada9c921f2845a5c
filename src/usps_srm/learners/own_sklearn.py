"""A user's scikit-learn classifier, named by its import path."""

import pkgutil
from typing import Any

from sklearn.base import is_classifier

from usps_srm.errors import UserError
from usps_srm.learners.base import Setting, Task
from usps_srm.learners.classifier import ClassifierModel


def build(source: str, setting: Setting, seed: int = 0) -> Any:
    arguments = {name: _with_class_numbers(value) for name, value in setting.items()}
    try:
        classifier = pkgutil.resolve_name(source)(**arguments)
        if not is_classifier(classifier):
            raise TypeError("it is not a classifier")
        if hasattr(classifier, "_parameter_constraints"):
            classifier._validate_params()  # scikit-learn would wait until `fit`
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise UserError(f"cannot build {source} with {setting}: {error}") from error
    if "random_state" in classifier.get_params() and "random_state" not in setting:
        classifier.set_params(random_state=seed)
    return classifier


def fit(task: Task) -> list[ClassifierModel]:
    return [
        ClassifierModel(build(task.source, task.setting, t.seed), task.digits.take(t.rows))
        for t in task.trials
    ]


def _with_class_numbers(value: Any) -> Any:
    """Settings travel as JSON, which turns the keys of a `class_weight` into text."""
    if not isinstance(value, dict):
        return value
    return {int(key) if str(key).isdecimal() else key: item for key, item in value.items()}
