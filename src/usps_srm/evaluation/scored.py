"""One method's results, as the `score` job leaves them in its folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.storage import read_arrays, read_record


@dataclass(frozen=True)
class Scored:
    result: dict[str, Any]
    classes: list[str]
    labels: np.ndarray  # (n,)
    predicted: np.ndarray  # (seeds, n)
    confidence: np.ndarray  # (seeds, n): the best score less the second best

    @property
    def method(self) -> str:
        return str(self.result["method"])

    @property
    def wrong(self) -> np.ndarray:
        return self.predicted != self.labels

    @classmethod
    def load(cls, result: Path) -> "Scored":
        arrays, record = read_arrays(result.with_name("predictions.npz"))
        return cls(read_record(result), record["classes"], **arrays)
