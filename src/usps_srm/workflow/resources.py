"""What a step asks of the machine or the scheduler. Every job has one thread."""

from dataclasses import dataclass

from usps_srm.workflow.cards import has_usable_card
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

USPS_BYTES = 7.5e6  # of its train.npz
SNAKEMAKE_MB = 400  # on a node, two Snakemake processes wrap each job


@dataclass(frozen=True)
class Resources:
    plan: Plan

    def size(self) -> float:
        """The training digits against USPS's, or 1 until they have been prepared."""
        try:
            return self.plan.run.train_file.stat().st_size / USPS_BYTES
        except FileNotFoundError:
            return 1

    def memory_mb(self, step: Step, attempt: int, is_local: bool) -> int:
        """Most of a job's memory is its libraries; the rest grows with the data."""
        wrapping = 0 if is_local else SNAKEMAKE_MB
        return int(attempt * (wrapping + step.memory_mb + 250 * max(0, self.size() - 1)))

    def minutes(self, step: Step, attempt: int) -> int:
        """Five times the usual, so that a slow node passes."""
        return int(attempt * (5 + 5 * step.seconds * max(1, self.size()) ** step.growth / 60))

    def gpus(self, step: Step, is_local: bool) -> int | None:
        """`auto` asks no cluster for a GPU, since the submitting host says nothing of its nodes."""
        device = self.plan.config.device if step.uses_gpu else "cpu"
        is_found = device == "auto" and is_local and has_usable_card()
        return 1 if device == "cuda" or is_found else None
