# What the rules ask of the machine or the scheduler. Every job has one thread.

from usps_srm.workflow.cards import has_usable_card
from usps_srm.workflow.costs import Costs
from usps_srm.protocol.published import PAPER_BASELINE

COSTS = Costs(PLAN)
SNAKEMAKE_MB = 400  # on a node, two Snakemake processes wrap each job


def size_against_usps():
    return max(1, COSTS.size())


def memory_mb(on_usps):
    """Most of a job's memory is its libraries; the rest grows with the data."""

    def request(wildcards, attempt):
        wrapping = SNAKEMAKE_MB if workflow.non_local_exec or workflow.remote_exec else 0
        return int(attempt * (wrapping + on_usps + 250 * (size_against_usps() - 1)))

    return request


def time_limit(seconds, attempt):
    """In minutes: five times the usual, so that a slow node passes."""
    return int(attempt * (5 + 5 * seconds / 60))


def minutes(seconds_on_usps):
    return lambda wildcards, attempt: time_limit(seconds_on_usps * size_against_usps(), attempt)


def method_minutes(method):
    return lambda wildcards, attempt: time_limit(
        COSTS.training_seconds(method, dict(wildcards.items()), size_against_usps()), attempt
    )


def gpus(method):
    """`auto` asks no cluster for a GPU, since the submitting host says nothing of its nodes."""

    def count(wildcards):
        found = CONFIG.device == "auto" and workflow.local_exec and has_usable_card()
        return 1 if CONFIG.device == "cuda" or found else None

    return count if PLAN.methods[method].uses_torch else None


def put_the_papers_rows_first():
    """Ahead of all other training, and the baseline ahead of them: the local fits wait for it."""
    for name in ("fetch_usps", "prepare_digits", "split_folds"):
        workflow.get_rule(name).priority = 2000
    for name, method in PLAN.methods.items():
        for step in ("validate", "fit"):
            each = workflow.get_rule(f"{step}_{name}")
            tier = 1900 if name == PAPER_BASELINE else 1700 if method.family == "paper" else 1000
            each.priority = tier + (each.priority - 1000) / 100  # within a tier, longer first


# A local resource is counted on each machine alone, so this holds back no cluster's queue.
resource_scopes:
    gpu="local",
