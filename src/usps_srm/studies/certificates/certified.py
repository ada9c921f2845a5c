"""What is known of a certified machine before any test label is read, and which digits it gets."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from usps_srm.common.errors import UserError
from usps_srm.data.digits import Digits
from usps_srm.guarantees import certify
from usps_srm.guarantees.arguments import group_numbers
from usps_srm.studies.certificates.candidates import DELTA, SEED
from usps_srm.theory.bounds import guaranteed_risk

MOST_DIGITS = 10_000  # which keeps the cost fixed on larger sets


@dataclass(frozen=True, kw_only=True)
class Certified:
    kind: Literal["held_out", "pac_bayes", "compression"]
    machine: str
    setting: str = ""
    n: int  # the draws that certify it
    draws: Literal["digits", "groups"] = "digits"  # what the bound takes to be independent
    premise: str
    empirical: float  # its error on those
    complexity: float | None = None  # the KL in nats, or the digits picked
    candidates: int = 1  # among which delta is divided
    certificate: float
    paper_bound: float | None = None
    answers: np.ndarray  # (draws, test digits)
    more: dict[str, Any] = field(default_factory=dict)

    @property
    def row(self) -> dict[str, Any]:
        plain = "kind", "machine", "setting", "n", "draws", "premise", "complexity", "candidates"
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
    digits = digits.take(np.random.default_rng(SEED).permutation(len(digits)))
    # Too many are thinned from the largest groups, so that a small group is as likely to stay.
    draws = draw_numbers(digits)
    place_in_group = pd.Series(draws).groupby(draws).cumcount().to_numpy()
    return digits.take(np.sort(np.lexsort((draws, place_in_group))[:MOST_DIGITS]))


def draw_numbers(digits: Digits) -> np.ndarray:
    """(n,): the independent draw that each digit belongs to, numbered in a random order."""
    if digits.groups is None:
        return np.arange(len(digits))  # they are `at_random` already
    return group_numbers(digits.groups, len(digits))


def in_first(share: float, digits: Digits) -> np.ndarray:
    """(n,): true for that share of the draws, so groups stay whole."""
    draws = draw_numbers(digits)
    if not draws.any():
        raise UserError("certificates need two groups of training digits or more. Add groups.")
    return draws < share * (draws.max() + 1)


def halves(digits: Digits) -> tuple[Digits, Digits]:
    """One to learn from and one to certify on, of digits that are `at_random`."""
    is_seen = in_first(1 / 2, digits)
    return digits.take(is_seen), digits.take(~is_seen)


def by_held_out(
    machine: str, model: Any, X: np.ndarray, unseen: Digits, test_X: np.ndarray, **row: Any
) -> Certified:
    """`X` and `test_X` are what `model` reads of the `unseen` digits and of the test images."""
    certificate = certify(model, X, unseen.labels, unseen.groups, DELTA)
    return Certified(
        kind="held_out",
        machine=machine,
        n=certificate.n,
        draws="digits" if unseen.groups is None else "groups",
        premise=certificate.premise,
        empirical=certificate.error,
        certificate=certificate.risk,
        answers=model.predict(test_X)[None],
        **row,
    )


def independent_digits(digits: Digits) -> str:
    """The premise of a bound that cannot take groups as its draws."""
    premise = f"the {len(digits)} digits were drawn independently from the same population as the "
    if digits.groups is None:
        return premise + "new ones"
    return premise + "new ones, which is doubtful: they come in groups, and this bound ignores that"


def paper_bound(weights: int, wrong: np.ndarray) -> float:
    """Inequality 6, with the number of weights as a proxy for h. `wrong` is (..., n)."""
    return float(guaranteed_risk(weights, wrong.shape[-1], wrong.mean(), DELTA))
