"""What a method takes from the methods that it builds on: features, scores or weights."""

from dataclasses import dataclass, field

import numpy as np

from usps_srm.protocol.candidates import identity
from usps_srm.protocol.fits import Fits
from usps_srm.protocol.method import Takes
from usps_srm.protocol.records import Setting


@dataclass(frozen=True)
class Base:
    """The winning candidate of a method that another builds on."""

    fits: dict[int, Fits]  # by fold in validation, by seed afterwards
    setting: Setting = field(default_factory=dict)
    folds: dict[int, Fits] = field(default_factory=dict)  # its validation

    def scores(self, number: int) -> np.ndarray:
        """(n, classes). With no randomness, one fit stands for every seed."""
        return self._scores(self.fits, number if number in self.fits else 0)

    def held_out_scores(self, fold: np.ndarray) -> np.ndarray:
        """(n, classes): each training digit by the fit that did not see it."""
        scores = np.empty((len(fold), self._scores(self.folds, 0).shape[1]), np.float32)
        for number in self.folds:
            scores[fold == number] = self._scores(self.folds, number)
        return scores

    def _scores(self, fits: dict[int, Fits], number: int) -> np.ndarray:
        settings = list(map(identity, fits[number].record.settings))
        return fits[number].scores[number][settings.index(identity(self.setting))]


@dataclass(frozen=True)
class Bases:
    each: list[Base]
    takes: Takes = "features"
    fold: np.ndarray = field(default_factory=lambda: np.arange(0))  # of each training digit
