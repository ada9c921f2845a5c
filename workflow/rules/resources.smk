# What the rules ask of the machine or the scheduler. Every job has one thread.

from usps_srm.planning.cards import has_usable_card
from usps_srm.planning.method import SECOND_ORDER_COST

USPS_MB = 7.5  # the size of its train.npz
SNAKEMAKE_MB = 400  # on a node, two Snakemake processes wrap each job


def size_against_usps():
    train = RUN.train_file
    return max(1, train.stat().st_size / 1e6 / USPS_MB) if train.exists() else 1


def memory_mb(on_usps):
    """Most of a job's memory is its libraries; the rest grows with the data."""

    def request(wildcards, attempt):
        wrapping = SNAKEMAKE_MB if workflow.non_local_exec or workflow.remote_exec else 0
        return int(attempt * (wrapping + on_usps + 250 * (size_against_usps() - 1)))

    return request


def minutes(seconds_on_usps):
    """A time limit: five times the usual, so that a slow node passes."""
    return lambda wildcards, attempt: int(
        attempt * (5 + 5 * seconds_on_usps / 60 * size_against_usps() ** 2)
    )


def method_minutes(method):
    entry = PLAN.methods[method]
    passes = PLAN.most_epochs(method) / 30 if entry.is_network else 1
    if "second_order" in PLAN.grids[method].get("optimizer", []):
        passes *= SECOND_ORDER_COST
    return minutes(entry.seconds * entry.together * passes)


def gpus(method):
    """`auto` asks no cluster for a GPU, since the submitting host says nothing of its nodes."""

    def count(wildcards):
        found = CONFIG.device == "auto" and workflow.local_exec and has_usable_card()
        return 1 if CONFIG.device == "cuda" or found else None

    return count if PLAN.methods[method].uses_torch else None


# A local resource is counted on each machine alone, so this holds back no cluster's queue.
resource_scopes:
    gpu="local",
