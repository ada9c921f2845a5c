"""Each query's nearest training points, ready for a linear fit."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from usps_srm.estimators.base import LazyClassifier, Setting
from usps_srm.estimators.devices import resolve_device
from usps_srm.estimators.hyperparameters import Device
from usps_srm.estimators.torch_state import computing_on

QUERIES_A_SEARCH = 128
GRAM_ENTRIES_AT_ONCE = {"cpu": 1_000_000, "cuda": 20_000_000}  # on a CPU, what its cache holds


@dataclass(frozen=True)
class Neighbourhoods:
    """Of a few queries, nearest neighbour first."""

    gram: Tensor  # (queries, k, k): inner products of the neighbours less the query
    targets: Tensor  # (queries, k, classes): +1 for a neighbour's class, else -1


class LocalLinear(LazyClassifier):
    """Holds the training points. Subclasses say how to fit on a neighbourhood of them."""

    device: Device

    @abstractmethod
    def _fit_around(self, around: Neighbourhoods, settings: Sequence[Setting]) -> Tensor:
        """(settings, queries, classes)."""

    def _learn(self, X: np.ndarray, labels: np.ndarray) -> None:
        self.points_ = X.copy()
        self.targets_ = 2 * np.eye(len(self.classes_), dtype=X.dtype)[labels] - 1
        # A `decay` is in units of the features' total variance, which differs between networks.
        self.spread_ = float(X.var(axis=0).sum()) or 1.0

    def _sweep(self, X: np.ndarray, settings: Sequence[Setting]) -> np.ndarray:
        settings = [s | {"neighbours": min(s["neighbours"], len(self.points_))} for s in settings]
        scores = np.empty((len(settings), len(X), len(self.classes_)), self.points_.dtype)
        done = 0
        with computing_on(self.device):
            for around in self._neighbourhoods(X, max(s["neighbours"] for s in settings)):
                rows = slice(done, done := done + len(around.gram))
                scores[:, rows] = self._fit_around(around, settings).cpu().numpy()
        return scores

    def _neighbourhoods(self, X: np.ndarray, k: int) -> Iterator[Neighbourhoods]:
        device = resolve_device(self.device)
        points, targets, queries = (
            torch.tensor(np.ascontiguousarray(array, self.points_.dtype), device=device)
            for array in (self.points_, self.targets_, X)
        )
        size = max(1, GRAM_ENTRIES_AT_ONCE[device.type] // k**2)
        norms = points.square().sum(dim=1)
        for batch in queries.split(QUERIES_A_SEARCH):
            ranks = torch.addmm(norms, batch, points.T, alpha=-2)  # |x - x_0|^2 - |x_0|^2
            nearest = ranks.topk(k, largest=False).indices
            for centres, rows in zip(batch.split(size), nearest.split(size), strict=True):
                offsets = torch.nn.functional.embedding(rows, points).sub_(centres[:, None])
                yield Neighbourhoods(offsets @ offsets.mT, targets[rows])
