"""The Watson-Nadaraya method (section 10.2) under a costly distance, on a shortlist of digits."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from usps_srm.estimators.base import (
    LazyClassifier,
    Setting,
    SoftmaxClassifier,
)
from usps_srm.estimators.distances.ink import blur, ink, sobel, unit_length
from usps_srm.estimators.hyperparameters import Device
from usps_srm.estimators.images import ImageClassifier
from usps_srm.estimators.torch_state import computing_on

QUERIES_AT_ONCE = 512
LEAST_DISTANCE = 1e-6  # a nearer digit is a copy of the query, but for rounding


class DistanceVote(ImageClassifier, LazyClassifier, SoftmaxClassifier):
    """A subclass says what it needs to know of an image, and how far apart two such are."""

    device: Device

    @abstractmethod
    def _describe(self, images: np.ndarray) -> np.ndarray:
        """(n, 16, 16) -> (n, ...)."""

    @abstractmethod
    def _distances(self, query: Tensor, references: Tensor) -> Tensor:
        """One description and k others -> (k,)."""

    def _learn(self, X: np.ndarray, labels: np.ndarray) -> None:
        self._warn_of_another_scale(X)
        self.images_, self.labels_ = self._images(X).copy(), labels
        self.sketches_ = np.concatenate([sketch(some) for some in _in_chunks(self.images_)])

    def _sweep(self, X: np.ndarray, settings: Sequence[Setting]) -> np.ndarray:
        longest = min(max(s["neighbours"] for s in settings), len(self.images_))
        classes, parts = len(self.classes_), []
        for queries in _in_chunks(self._images(X)):
            with computing_on(self.device) as device:
                rows, distances = self._search(queries, longest, device)
            shortlists = [(slice(s["neighbours"]), s["power"]) for s in settings]
            parts.append(
                [
                    log_shares(distances[:, first], self.labels_[rows[:, first]], classes, power)
                    for first, power in shortlists
                ]
            )
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def _search(
        self, queries: np.ndarray, k: int, device: torch.device
    ) -> tuple[np.ndarray, np.ndarray]:
        """The k training digits whose sketches are most like each query's, and their distances."""
        rows = torch.from_numpy(sketch(queries) @ self.sketches_.T).topk(k).indices
        needed, places = rows.unique(return_inverse=True)  # so that each is described once
        described, references = (
            torch.from_numpy(self._describe(images)).to(device)
            for images in (queries, self.images_[needed.numpy()])
        )
        # Filled in place: small results kept between large scratch tensors fragment the heap.
        distances = torch.empty(rows.shape, device=device)
        for i, shortlist in enumerate(places.to(device)):
            distances[i] = self._distances(described[i], references.index_select(0, shortlist))
        return rows.numpy(), distances.cpu().numpy()


def sketch(images: np.ndarray) -> np.ndarray:
    """(n, 324): how much edge faces each of four ways, around every second pixel."""
    edges = sobel(ink(images, border=1))
    facing = np.concatenate([edges, -edges], axis=1).clip(min=0)
    return unit_length(np.sqrt(blur(facing, 1)[..., ::2, ::2]).reshape(len(images), -1))


def log_shares(distances: np.ndarray, labels: np.ndarray, classes: int, power: float) -> np.ndarray:
    """(queries, k) -> (queries, classes), under the kernel 1 / distance^power.

    That kernel has no width: it widens by itself around a digit that is far from all others.
    """
    distances = distances.astype(float).clip(min=LEAST_DISTANCE)
    weights = (distances.min(axis=1, keepdims=True) / distances) ** power
    # Every class starts with the least vote, so that missing the shortlist does not rule it out.
    votes = np.tile(weights.min(axis=1, keepdims=True) + np.finfo(float).tiny, classes)
    np.add.at(votes, (np.arange(len(votes))[:, None], labels), weights)
    return np.log(votes / votes.sum(axis=1, keepdims=True))


def _in_chunks(images: np.ndarray) -> list[np.ndarray]:
    return np.split(images, range(QUERIES_AT_ONCE, len(images), QUERIES_AT_ONCE))
