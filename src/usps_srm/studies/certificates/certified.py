"""What is known of a certified machine before any test label is read, and which digits it gets."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from usps_srm.data.digits import Digits
from usps_srm.studies.certificates.candidates import DELTA, SEED
from usps_srm.theory.bounds import guaranteed_risk
from usps_srm.theory.certificates import held_out_bound

MOST_DIGITS = 10_000  # which keeps the cost fixed on larger sets


class Measured(NamedTuple):
    row: dict[str, Any]
    answers: np.ndarray  # (draws, test digits)


@dataclass(frozen=True, kw_only=True)
class Certified:
    kind: Literal["held_out", "pac_bayes", "compression"]
    machine: str
    setting: str = ""
    n: int  # digits that certify it
    empirical: float  # its error on those
    complexity: float | None = None  # the KL in nats, or the digits picked
    candidates: int = 1  # among which delta is divided
    certificate: float
    paper_bound: float | None = None
    answers: np.ndarray  # (draws, test digits)
    more: dict[str, Any] = field(default_factory=dict)

    @property
    def row(self) -> dict[str, Any]:
        plain = "kind", "machine", "setting", "n", "complexity", "candidates"
        risks = {name: getattr(self, name) for name in ("empirical", "paper_bound")}
        return {
            **{name: getattr(self, name) for name in plain},
            **{f"{name}_pct": risk and 100 * float(risk) for name, risk in risks.items()},
            "certificate_pct": math.ceil(1e4 * self.certificate) / 100,  # so that it stays true
            "delta": DELTA,
            **self.more,
        }


def at_random(digits: Digits) -> Digits:
    """In an order that ignores images and labels: parts of a stratified one would be dependent."""
    return digits.take(np.random.default_rng(SEED).permutation(len(digits))[:MOST_DIGITS])


def halves(digits: Digits) -> tuple[Digits, Digits]:
    """One to learn from and one to certify on, of digits that are `at_random`."""
    rows = np.arange(len(digits))
    return digits.take(rows[: (len(rows) + 1) // 2]), digits.take(rows[(len(rows) + 1) // 2 :])


def by_held_out(machine: str, wrong: np.ndarray, answers: np.ndarray, **row: Any) -> Certified:
    """`wrong` is (n,), on digits that the machine never saw."""
    return Certified(
        kind="held_out",
        machine=machine,
        n=len(wrong),
        empirical=wrong.mean(),
        certificate=float(held_out_bound(wrong.sum(), len(wrong), DELTA)),
        answers=answers[None],
        **row,
    )


def paper_bound(weights: int, wrong: np.ndarray) -> float:
    """Inequality 6, with the number of weights as a proxy for h. `wrong` is (..., n)."""
    return float(guaranteed_risk(weights, wrong.shape[-1], wrong.mean(), DELTA))
