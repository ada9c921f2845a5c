"""Roughly how many seconds a job takes on one core, for time limits and the progress bar."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from usps_srm.protocol.method import SECOND_ORDER_COST, Method
from usps_srm.reporting.study import load_study
from usps_srm.workflow.plan import Plan

USPS_BYTES = 7.5e6  # of its train.npz
USUAL_EPOCHS = 30
START_SECONDS = 3  # to import the libraries

Wildcards = Mapping[str, str]


@dataclass(frozen=True)
class Costs:
    plan: Plan

    def size(self) -> float:
        """The training digits against USPS's, or 1 until they have been prepared."""
        try:
            return self.plan.run.train_file.stat().st_size / USPS_BYTES
        except FileNotFoundError:
            return 1

    def fit_seconds(self, name: str, size: float) -> float:
        """Of one fold or seed, at the costliest setting of the grid."""
        method, grid = self.plan.methods[name], self.plan.grids[name]
        seconds = method.seconds * size ** growth(method)
        if method.is_network:
            seconds *= self.plan.most_epochs(name) / USUAL_EPOCHS
        if "second_order" in grid.get("optimizer", []):
            seconds *= SECOND_ORDER_COST
        if "channels" in method.settings and "channels" in method.grid:
            seconds *= max(1, max(grid["channels"]) / max(method.grid["channels"])) ** 2
        return seconds

    def training_seconds(self, name: str, wildcards: Wildcards, size: float) -> float:
        """Of a `validate` or `fit` job."""
        method, folds = self.plan.methods[name], self.plan.config.folds
        if "seeds" in wildcards:
            return _count(wildcards["seeds"]) * self.fit_seconds(name, size)
        swept, usual = (
            math.prod(len(grid.get(key, [None])) for key in method.shared)
            for grid in (self.plan.grids[name], method.grid)
        )
        seconds = self.fit_seconds(name, size * (folds - 1) / folds)
        return _count(wildcards["folds"]) * seconds * max(1, swept / usual)

    def job_seconds(self, rule: str, wildcards: Wildcards, size: float) -> float:
        step, _, name = rule.partition("_")
        if step in ("validate", "fit") and name in self.plan.methods:
            return START_SECONDS + self._likely(name) * self.training_seconds(name, wildcards, size)
        return START_SECONDS + self._step_seconds.get(rule, 0) * size

    def final_seconds(self, name: str, size: float) -> float:
        """Of all its `fit` jobs, which Snakemake learns of only after the selection."""
        runs = self.plan.seed_runs(name)
        return sum(self.job_seconds(f"fit_{name}", {"seeds": seeds}, size) for seeds in runs)

    def _likely(self, name: str) -> float:
        """An own method's `seconds` are an allowance. A better guess is the usual cost."""
        method = self.plan.methods[name]
        return Method.seconds / method.seconds if method.family == "own" else 1

    @cached_property
    def _step_seconds(self) -> dict[str, float]:
        studies = map(load_study, self.plan.config.studies)
        return {step.rule: step.seconds for study in studies for step in study.steps(self.plan)}


def growth(method: Method) -> int:
    """Its time grows as this power of the number of digits.

    A network meets each digit once a pass. Neighbours and kernels compare each with every other.
    An own method's allowance is so ample that, grown linearly, it still covers an SVM on MNIST.
    """
    return 1 if method.is_network or method.family == "own" else 2


def _count(span: str) -> int:
    first, last = map(int, span.split("-"))
    return last - first + 1
