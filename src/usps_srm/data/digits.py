"""Labelled images in the one form that every learner takes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from usps_srm.common.storage import read_arrays, write_arrays

SIDE = 16
BACKGROUND = -1.0


@dataclass(frozen=True)
class Digits:
    images: np.ndarray  # (n, 16, 16) float32 in [-1, 1]
    labels: np.ndarray  # (n,) int64 positions in `classes`
    classes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def rows(self) -> np.ndarray:
        return as_rows(self.images)

    def take(self, rows: np.ndarray) -> "Digits":
        return Digits(self.images[rows], self.labels[rows], self.classes)

    def save(self, path: Path) -> None:
        arrays = {"images": self.images, "labels": self.labels}
        write_arrays(path, arrays, {"classes": self.classes})

    @classmethod
    def load(cls, path: Path) -> "Digits":
        arrays, record = read_arrays(path)
        return cls(arrays["images"], arrays["labels"], tuple(record["classes"]))


def as_rows(images: np.ndarray) -> np.ndarray:
    """(n, 16, 16) -> (n, 256), as estimators take them."""
    return images.reshape(len(images), -1)


def load_test_images(path: Path) -> np.ndarray:
    return read_arrays(path)[0]["images"]


def load_test_labels(path: Path) -> np.ndarray:
    return read_arrays(path)[0]["labels"]


def load_folds(path: Path) -> np.ndarray:
    """(n,): the fold that holds out each training digit."""
    return read_arrays(path)[0]["fold"]
