"""What the workflow asks of a learner.

A learner is a module with

    fit(task: Task) -> list[Model]                      one model for each of the task's trials
    restore(state, setting, device) -> Model            if its models have a `state`
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from usps_srm.data.digits import Digits

Setting = dict[str, Any]
State = dict[str, np.ndarray]


class Model(ABC):
    """A fitted classifier."""

    curves: dict[str, list[float]] | None = None  # one value a pass, if it trains in passes
    diverged = False

    @abstractmethod
    def scores(self, images: np.ndarray) -> np.ndarray:
        """(n, 16, 16) -> (n, classes). The largest score names the class."""

    def sweep(self, images: np.ndarray, settings: list[Setting]) -> np.ndarray:
        """Scores under each of the settings that share this fit: (settings, n, classes)."""
        return np.stack([self.scores(images) for _ in settings])

    def state(self) -> State:
        """The arrays from which the learner's `restore` rebuilds this model."""
        return {}


class FeatureModel(Model):
    """A network, on whose last hidden layer other methods can build."""

    @abstractmethod
    def features(self, images: np.ndarray) -> np.ndarray:
        """(n, 16, 16) -> (n, features)."""


class LocalModel(Model):
    """Fits at prediction time, so that many settings can share one search for neighbours."""

    setting: Setting

    @abstractmethod
    def sweep(self, images: np.ndarray, settings: list[Setting]) -> np.ndarray: ...

    def scores(self, images: np.ndarray) -> np.ndarray:
        return self.sweep(images, [self.setting])[0]


@dataclass(frozen=True)
class Trial:
    """One model to fit: a fold in validation, a seed afterwards."""

    rows: np.ndarray
    seed: int
    held_out: np.ndarray = field(default_factory=lambda: np.arange(0))  # only drawn as a curve
    base: FeatureModel | None = None  # trained on the same rows


@dataclass(frozen=True)
class Task:
    digits: Digits
    trials: list[Trial]
    setting: Setting
    epochs: int = 0
    device: str = "cpu"
    source: str = ""  # where a user's own class is found
