"""A claim, what we measured, and the verdict. docs/report.md states each verdict's rule."""

from dataclasses import dataclass
from typing import Literal

Tone = Literal["yes", "no", "mixed"]
ANSWERS: dict[str, tuple[str, Tone]] = {  # by the verdict on a gain
    "gain": ("Yes", "yes"),
    "no clear gain": ("No clear difference", "mixed"),
    "loss": ("No: it is worse", "no"),
}


@dataclass(frozen=True)
class Finding:
    """Backticks in its texts mark a method's id. They never hold a user's own words."""

    claim: str
    source: str
    evidence: str
    verdict: str
    tone: Tone
    section: str  # of the page, where the details are


def holds(*conditions: bool) -> tuple[str, Tone]:
    if all(conditions):
        return "Holds", "yes"
    return ("Holds in part", "mixed") if any(conditions) else ("Does not hold", "no")


def describe_gain(gain: float, low: float, high: float) -> str:
    return f"{gain:+.2f} points (95% interval {low:+.2f} to {high:+.2f})"
