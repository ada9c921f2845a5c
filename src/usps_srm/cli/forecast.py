"""How much of a run is done, and how long the rest will take."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from usps_srm.workflow.costs import Costs

State = Literal["waiting", "running", "failed", "done"]

TRUSTED_SECONDS = 120  # until this much work has been timed, the rough costs count for more
NEARLY = 0.9  # a job that is still running never counts as more than this


@dataclass(frozen=True)
class Task:
    """A job of the workflow."""

    rule: str
    wildcards: tuple[tuple[str, str], ...]
    log: Path

    @property
    def method(self) -> str:
        return dict(self.wildcards).get("method", "")


Standing = dict[Task, State]


@dataclass
class Forecast:
    """Work is counted in the rough seconds of `Costs`, and `pace` turns those into real ones."""

    costs: Costs
    cores: int
    share: float = 0  # of the work that is done. It never falls
    seconds_left: float = 0
    _started: dict[Task, float] = field(default_factory=dict)
    _took: dict[Task, float] = field(default_factory=dict)

    def update(self, standing: Standing, now: float) -> None:
        size = self.costs.size()
        for task, state in standing.items():
            if state == "running":
                self._started.setdefault(task, now)
            elif state == "done" and task in self._started:
                self._took.setdefault(task, now - self._started[task])

        def work(task: Task) -> float:
            return self.costs.job_seconds(task.rule, dict(task.wildcards), size)

        done = sum(map(work, self._took))
        pace = (sum(self._took.values()) + TRUSTED_SECONDS) / (done + TRUSTED_SECONDS)
        left = longest = 0.0
        for task, state in standing.items():
            if state in ("waiting", "running"):
                whole = work(task)
                so_far = min((now - self._started.get(task, now)) / pace, NEARLY * whole)
                done, left = done + so_far, left + whole - so_far
                longest = max(longest, whole - so_far)
                if task.rule == "select_candidate":
                    left += self.costs.final_seconds(task.method, size)
        self.share = max(self.share, done / (done + left) if left else 1)
        self.seconds_left = pace * max(left / self.cores, longest)


def spell(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 1:
        return "under a minute"
    if minutes == 1:
        return "about a minute"
    return f"about {minutes} minutes" if minutes < 120 else f"about {round(minutes / 60)} hours"
