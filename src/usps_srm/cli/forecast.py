"""How much of a run is done, and how long the rest will take."""

from dataclasses import dataclass, field

from usps_srm.protocol.method import Method
from usps_srm.workflow.own_methods import OWN_SECONDS
from usps_srm.workflow.step import Step

START_SECONDS = 3  # to import the libraries
TRUSTED_SECONDS = 60  # until this much work has been timed, the rough costs count for more
NEARLY = 0.9  # a job that is still running never counts as more than this


@dataclass
class Forecast:
    """Work is counted in the steps' rough seconds, and the pace so far turns it into real ones."""

    steps: list[Step]
    cores: int
    started: dict[Step, float] = field(default_factory=dict)
    took: dict[Step, float] = field(default_factory=dict)

    def finish(self, step: Step, now: float, was_reused: bool) -> None:
        if was_reused:  # which says nothing of the pace
            self.steps.remove(step)
        else:
            self.took[step] = now - self.started[step]

    def at(self, now: float, size: float) -> tuple[float, float]:
        """The share that is done, and the seconds left. `size` is the data's against USPS's."""
        done = sum(_work(step, size) for step in self.took)
        pace = (sum(self.took.values()) + TRUSTED_SECONDS) / (done + TRUSTED_SECONDS)
        left = []
        for step in self.steps:
            if step not in self.took:
                whole = _work(step, size)
                so_far = min((now - self.started.get(step, now)) / pace, NEARLY * whole)
                done += so_far
                left.append(whole - so_far)
        share = done / (done + sum(left)) if left else 1
        return share, pace * max([sum(left) / self.cores, *left])


def _work(step: Step, size: float) -> float:
    if not (step.is_fit and step.seconds):
        return 1
    # An own method's seconds are an allowance. A better guess is the usual cost.
    likely = Method.seconds / OWN_SECONDS if step.runs_own_code else 1
    return START_SECONDS + likely * step.seconds * size**step.growth


def spell(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 1:
        return "under a minute"
    if minutes == 1:
        return "about a minute"
    return f"about {minutes} minutes" if minutes < 120 else f"about {round(minutes / 60)} hours"
