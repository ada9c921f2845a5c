"""The file of a `validate` or `fit` job: scores, and weights if there are any, by fold or seed."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from usps_srm.common.storage import read_arrays, reading, write_arrays
from usps_srm.protocol.records import FitRecord, TrialRecord


@dataclass(frozen=True)
class Fits:
    record: FitRecord
    scores: dict[int, np.ndarray]  # (settings, images, classes)
    weights: dict[int, dict[str, np.ndarray]]  # empty for an estimator with no array form

    @property
    def trials(self) -> dict[int, TrialRecord]:
        return {trial.number: trial for trial in self.record.trials}

    def has_diverged(self, number: int, setting: int = 0) -> bool:
        return self.trials[number].diverged or not np.isfinite(self.scores[number][setting]).all()

    def save(self, path: Path) -> None:
        arrays = {f"scores/{n}": scores for n, scores in self.scores.items()}
        for n, weights in self.weights.items():
            arrays |= {f"state/{n}/{name}": value for name, value in weights.items()}
        write_arrays(path, arrays, self.record.model_dump())

    @classmethod
    def load(cls, path: Path) -> Self:
        def under(prefix: str) -> dict[str, Any]:
            return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}

        arrays, stored = read_arrays(path)
        with reading(path):
            record = FitRecord.model_validate(stored)
            numbers = [trial.number for trial in record.trials]
            scores = {n: arrays[f"scores/{n}"] for n in numbers}
        return cls(record, scores, {n: under(f"state/{n}/") for n in numbers})


def by_trial(paths: Iterable[Path]) -> dict[int, Fits]:
    """For each fold or seed, the file that holds it."""
    return {number: fits for fits in map(Fits.load, paths) for number in fits.trials}
