"""A bound on an error rate, which carries its premise with it."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Certificate:
    """An upper bound on an error rate. Printed, it gives the promise and its premise.

    Attributes
    ----------
    risk : float
        The bound, as a fraction.
    error : float
        The error rate that was observed. With groups, it is the mean of the groups' rates.
    n : int
        The independent draws behind the bound: the examples, or the groups if any were given.
    delta : float
        The most that the chance can be of drawing a sample whose bound is false.
    subject : str
        What is bounded.
    premise : str
        What must be true for the bound to hold.
    """

    risk: float
    error: float
    n: int
    delta: float
    subject: str
    premise: str

    def __str__(self) -> str:
        return (
            f"With {100 * (1 - self.delta):.12g}% confidence, {self.subject} is at most "
            f"{rounded_up(min(self.risk, 1))}%, provided that {self.premise}."
        )


def independence(n: int, grouped: bool) -> str:
    """The premise of every bound from held-out data."""
    draws, one = ("groups", "any of them") if grouped else ("examples", "them")
    return (
        f"the {n} {draws} tested were drawn independently from the same population as the new "
        f"ones, and the model was neither trained nor tuned on {one}"
    )


def rounded_up(risk: float) -> str:
    """In per cent, to three figures. Rounding down would promise more than was shown."""
    scale = 10 ** (2 - math.floor(math.log10(100 * risk))) if risk else 1
    return f"{math.ceil(round(100 * risk * scale, 9)) / scale:g}"
