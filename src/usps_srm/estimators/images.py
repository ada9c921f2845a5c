"""What the classifiers that take 16x16 images share."""

import warnings
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from usps_srm.data.appearance import Appearance
from usps_srm.data.digits import SIDE
from usps_srm.estimators.base import Classifier

BRIGHTEST = 2  # a pixel beyond this is on another scale than [-1, 1]


class ImageClassifier(Classifier):
    _dtypes: ClassVar[list[type]] = [np.float32]

    def _as_rows(self, X: ArrayLike) -> ArrayLike:
        shape = X.shape if hasattr(X, "shape") else np.asarray(X).shape
        if shape[1:] == (SIDE, SIDE):
            return np.reshape(X, (-1, SIDE**2))
        if len(shape) > 1 and shape[1:] != (SIDE**2,):
            raise ValueError(
                f"{type(self).__name__} takes {SIDE}x{SIDE} images, as rows of {SIDE**2} pixels, "
                f"but X has the shape {tuple(shape)}."
            )
        return X

    def _appearance_of(self, X: np.ndarray, labels: np.ndarray) -> Appearance | None:
        return Appearance.of(X.reshape(-1, SIDE, SIDE), labels)

    def _images(self, X: np.ndarray) -> np.ndarray:
        """What the classifier sees: (n, 16, 16)."""
        return np.ascontiguousarray(X).reshape(-1, SIDE, SIDE)

    def _warn_of_another_scale(self, X: np.ndarray) -> None:
        if np.abs(X).max() > BRIGHTEST:
            warnings.warn(
                f"Pixels run from {X.min():g} to {X.max():g}, but {type(self).__name__} expects "
                "-1 for the background and 1 for full ink.",
                stacklevel=4,
            )
