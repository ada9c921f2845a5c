"""One method's results, with the answers behind them."""

from dataclasses import dataclass

import numpy as np

from usps_srm.protocol.records import Result


@dataclass(frozen=True)
class Scored:
    result: Result
    classes: list[str]
    labels: np.ndarray  # (n,)
    predicted: np.ndarray  # (seeds, n)
    confidence: np.ndarray  # (seeds, n): the best score less the second best
    groups: np.ndarray | None = None  # (n,)
    files: np.ndarray | None = None  # (n,): the test digits' pictures

    @property
    def method(self) -> str:
        return self.result.method

    @property
    def wrong(self) -> np.ndarray:
        return self.predicted != self.labels
