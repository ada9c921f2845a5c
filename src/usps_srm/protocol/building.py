"""From a learner and a setting to an estimator."""

import pkgutil
from functools import partial
from pathlib import Path
from typing import Any

from sklearn.base import clone, is_classifier

from usps_srm.common.errors import UserError
from usps_srm.estimators.base import Classifier
from usps_srm.estimators.graded import GradedClassifier
from usps_srm.estimators.hyperparameters import checked
from usps_srm.own_code import load
from usps_srm.protocol.records import Learner, Setting

# What the training loop takes. A user's code gets the other settings.
LOOP_SETTINGS = {
    "torch": ("learning_rate", "batch_size"),
    "penalty": ("learning_rate", "gamma", "strength", "sigma", "epochs", "optimizer"),
}


def build(learner: Learner, setting: Setting, root: Path = Path()) -> Classifier:
    """`root` is the folder from which a user's code is found."""
    try:
        if learner.kind == "sklearn":
            arguments = {name: _with_class_numbers(value) for name, value in setting.items()}
            return _graded(load(learner.own, root)(**arguments), setting)
        make = partial(pkgutil.resolve_name(learner.estimator), **learner.fixed)
        if learner.kind == "built_in":
            estimator = make(**setting)
            return estimator if isinstance(estimator, Classifier) else _graded(estimator, setting)
        loop = {k: v for k, v in setting.items() if k in LOOP_SETTINGS[learner.kind]}
        others = {k: v for k, v in setting.items() if k not in loop}
        own = load(learner.own, root)
        if learner.kind == "torch":
            return make(module=own, arguments=others, **loop)
        return make(penalty=partial(own, **others), **loop)
    except Exception as error:  # a user's code may raise anything
        name = learner.own or learner.estimator
        raise UserError(f"cannot build {name} with {setting}: {error!r}") from error


def _graded(classifier: Any, setting: Setting) -> GradedClassifier:
    if not is_classifier(classifier):
        raise TypeError("it is not a classifier")
    _check_hyperparameters(classifier)
    if "random_state" in classifier.get_params() and "random_state" not in setting:
        classifier.set_params(random_state=None)  # so that the run's seed takes its place
    return GradedClassifier(classifier)


def _check_hyperparameters(classifier: Any) -> None:
    """scikit-learn checks them only in `fit`, but before it looks at the data."""
    if isinstance(classifier, Classifier):
        checked(classifier)
    elif classifier.fit.__module__.startswith("sklearn."):
        try:
            clone(classifier).fit(None, None)
        except Exception as error:
            if isinstance(error, ValueError) and isinstance(
                error, TypeError
            ):  # only theirs is both
                raise


def _with_class_numbers(value: Any) -> Any:
    """Settings travel as JSON, which turns the keys of a `class_weight` into text."""
    if not isinstance(value, dict):
        return value
    return {int(key) if str(key).isdecimal() else key: item for key, item in value.items()}
