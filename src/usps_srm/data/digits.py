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
    # (n,) int64. Digits with one id have one source, such as a writer. None: each is on its own.
    groups: np.ndarray | None = None
    # (n,) text: the pictures that they came from. A model may carry its training digits off the
    # machine, so these are stored only with the test labels.
    files: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def rows(self) -> np.ndarray:
        return as_rows(self.images)

    def take(self, rows: np.ndarray) -> "Digits":
        arrays = self._arrays("images", "labels", "groups", "files")
        return Digits(classes=self.classes, **{name: array[rows] for name, array in arrays.items()})

    def save(self, path: Path) -> None:
        write_arrays(path, self._arrays("images", "labels", "groups"), {"classes": self.classes})

    def save_as_test(self, images: Path, labels: Path) -> None:
        """In two files, so that only scoring needs to see the labels."""
        write_arrays(images, self._arrays("images"))
        write_arrays(labels, self._arrays("labels", "groups", "files"))

    def _arrays(self, *names: str) -> dict[str, np.ndarray]:
        return {name: array for name in names if (array := getattr(self, name)) is not None}

    @classmethod
    def load(cls, path: Path) -> "Digits":
        arrays, record = read_arrays(path)
        return cls(
            arrays["images"], arrays["labels"], tuple(record["classes"]), arrays.get("groups")
        )


def as_rows(images: np.ndarray) -> np.ndarray:
    """(n, 16, 16) -> (n, 256), as estimators take them."""
    return images.reshape(len(images), -1)


def load_test_images(path: Path) -> np.ndarray:
    return read_arrays(path)[0]["images"]


def load_test_labels(path: Path) -> np.ndarray:
    return read_arrays(path)[0]["labels"]


def load_test_groups(path: Path) -> np.ndarray | None:
    """From the file of the test labels."""
    return read_arrays(path)[0].get("groups")


def load_test_files(path: Path) -> np.ndarray | None:
    """From the file of the test labels."""
    return read_arrays(path)[0].get("files")


def load_folds(path: Path) -> np.ndarray:
    """(n,): the fold that holds out each training digit."""
    return read_arrays(path)[0]["fold"]
