"""The checks that need torch or scikit-learn: too slow for every start, but made before any job."""

import os
import warnings

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.digits import SIDE
from usps_srm.workflow.cards import require_card
from usps_srm.workflow.plan import Plan

CLASSES = 10


def check_device(plan: Plan) -> None:
    """For runs on this machine only: a cluster's submitting host needs no GPU."""
    if plan.config.device == "cuda":
        require_card()


def check_own_methods(plan: Plan) -> None:
    bases = {own.features for own in plan.config.own_methods.values()}
    environment = os.environ.copy()
    for name in plan.config.own_methods:
        try:
            _check_candidates(plan, name, needs_features=name in bases)
        except UserError as error:
            raise UserError(f"own_methods.{name}: {error}") from error
    # A job that inherited what a user's code has set here would record it as given.
    for variable in os.environ.keys() - environment.keys():
        del os.environ[variable]
    os.environ.update(environment)


def _check_candidates(plan: Plan, method: str, needs_features: bool) -> None:
    from usps_srm.protocol.building import build

    learner = plan.learner(method)
    X, y = np.random.default_rng(0).uniform(-1, 1, (CLASSES, SIDE**2)), np.arange(CLASSES)
    for setting in plan.candidates(method):
        estimator = build(learner, setting)
        try:
            if learner.kind == "torch":
                module = estimator._checked_module(CLASSES)
                if needs_features and not hasattr(module, "features"):
                    raise TypeError("another row asks for its features, but it has no such method")
            if learner.kind == "penalty":
                with warnings.catch_warnings(action="ignore"):
                    estimator.set_params(epochs=1, device="cpu").fit(X, y)
        except Exception as error:  # a user's code may raise anything
            raise UserError(f"cannot run {learner.own} with {setting}: {error!r}") from error
