"""Section 7: choose the element of a structure by its guaranteed risk."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

__all__ = ["choose_element"]

Rule = Literal["minimum", "first_rise"]


def choose_element(guaranteed_risks: ArrayLike, rule: Rule = "minimum") -> int:
    """The position of the chosen element, given the risks of S1, S2, ... from the smallest up.

    "minimum" is the paper's rule, with ties going to the smaller element. "first_rise" is the
    notes': stop at the first element whose successor has a larger bound.
    """
    risks = np.asarray(guaranteed_risks, dtype=float)
    if risks.ndim != 1 or risks.size == 0 or not np.isfinite(risks).all():
        raise ValueError(f"Expected one finite guaranteed risk for each element, got {risks}.")
    match rule:
        case "minimum":
            return int(risks.argmin())
        case "first_rise":
            rises = np.diff(risks, append=np.inf) > 0
            return int(rises.argmax())
    raise ValueError(f"rule must be 'minimum' or 'first_rise', got {rule!r}.")
