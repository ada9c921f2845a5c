"""Each digit's nearest training digits in a network's features."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from usps_srm.learners.base import FeatureModel, LocalModel, Setting, Task
from usps_srm.learners.devices import resolve_device

QUERIES_A_SEARCH = 128
GRAM_ENTRIES_AT_ONCE = {"cpu": 400_000, "cuda": 20_000_000}  # on a CPU, what its cache holds


@dataclass(frozen=True)
class Neighbourhoods:
    """Of a few queries, nearest neighbour first."""

    gram: Tensor  # (queries, k, k): inner products of the neighbours less the query
    targets: Tensor  # (queries, k, classes): +1 for a neighbour's class, else -1


class FeatureNeighbours(LocalModel):
    """Holds the frozen network and the training digits. Subclasses say how to fit on them."""

    def __init__(
        self,
        network: FeatureModel,
        points: np.ndarray,
        targets: np.ndarray,
        setting: Setting,
        device: str,
    ) -> None:
        self.network, self.setting = network, setting
        self.points = torch.tensor(points, device=resolve_device(device))
        self.targets = torch.tensor(targets, device=self.points.device)
        self.diverged = network.diverged
        # A `decay` is in units of the features' total variance, which differs between networks.
        self.spread = float(points.var(axis=0).sum())

    @abstractmethod
    def predict(self, around: Neighbourhoods, settings: list[Setting]) -> Tensor:
        """(settings, queries, classes)."""

    def sweep(self, images: np.ndarray, settings: list[Setting]) -> np.ndarray:
        k = max(setting["neighbours"] for setting in settings)
        size = max(1, GRAM_ENTRIES_AT_ONCE[self.points.device.type] // k**2)
        norms = self.points.square().sum(dim=1)
        queries = torch.tensor(self.network.features(images), device=self.points.device)
        scores = np.empty((len(settings), len(images), self.targets.shape[1]), np.float32)
        done = 0
        for batch in queries.split(QUERIES_A_SEARCH):
            ranks = torch.addmm(norms, batch, self.points.T, alpha=-2)  # |x - x_0|^2 - |x_0|^2
            nearest = ranks.topk(k, largest=False).indices
            for centres, rows in zip(batch.split(size), nearest.split(size), strict=True):
                offsets = torch.nn.functional.embedding(rows, self.points).sub_(centres[:, None])
                around = Neighbourhoods(offsets @ offsets.mT, self.targets[rows])
                scores[:, done : done + len(rows)] = self.predict(around, settings).cpu().numpy()
                done += len(rows)
        return scores

    @classmethod
    def fit(cls, task: Task) -> list[Self]:
        models = []
        for trial in task.trials:
            assert trial.base is not None
            digits = task.digits.take(trial.rows)
            targets = 2 * np.eye(len(digits.classes), dtype=np.float32)[digits.labels] - 1
            points = trial.base.features(digits.images)
            models.append(cls(trial.base, points, targets, task.setting, task.device))
        return models
