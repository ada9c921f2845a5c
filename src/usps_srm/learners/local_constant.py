"""Local estimation by a constant (section 10), on the pixels."""

from collections.abc import Callable

import numpy as np

from usps_srm.learners.base import LocalModel, Setting, Task

DISTANCES_AT_ONCE = 2_000_000

# (distances (queries, points), targets (points, classes), setting) -> scores (queries, classes)
Estimator = Callable[[np.ndarray, np.ndarray, Setting], np.ndarray]


class LocalConstant(LocalModel):
    def __init__(self, task: Task, rows: np.ndarray, estimator: Estimator) -> None:
        self.points = task.digits.images[rows].reshape(len(rows), -1).astype(float)
        self.targets = np.eye(len(task.digits.classes))[task.digits.labels[rows]]
        self.setting, self.estimator = task.setting, estimator

    def sweep(self, images: np.ndarray, settings: list[Setting]) -> np.ndarray:
        queries = images.reshape(len(images), -1).astype(float)
        norms = np.square(self.points).sum(axis=1)
        size = max(1, DISTANCES_AT_ONCE // len(self.points))
        parts = []
        for chunk in np.split(queries, range(size, len(queries), size)):
            squares = (
                np.square(chunk).sum(axis=1, keepdims=True) - 2 * chunk @ self.points.T + norms
            )
            distances = np.sqrt(squares.clip(min=0))
            parts.append([self.estimator(distances, self.targets, s) for s in settings])
        return np.concatenate(parts, axis=1)
