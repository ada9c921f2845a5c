"""One of several fits on the same data, and how its training went."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Trial:
    """A fold in validation, a seed afterwards."""

    rows: np.ndarray
    seed: int
    held_out: np.ndarray = field(default_factory=lambda: np.arange(0))  # only drawn as a curve
    start: dict[str, np.ndarray] | None = None  # a trained network's weights, to go on from


@dataclass(frozen=True)
class History:
    curves: dict[str, list[float]]  # one value a pass
    diverged: bool
