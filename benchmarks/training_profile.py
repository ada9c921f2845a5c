"""The share of a training step that each kind of work takes, by `torch.profiler`, on one thread."""

import os

os.environ["OMP_NUM_THREADS"] = "1"  # before NumPy and torch load
os.environ["KINETO_LOG_LEVEL"] = "6"  # else the profiler logs each start and stop

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from usps_srm.data.dataset import decode
from usps_srm.data.digits import Digits
from usps_srm.data.readers import read_examples
from usps_srm.estimators.networks.penalties import risks_and_gradient
from usps_srm.estimators.networks.side_by_side import LeNets
from usps_srm.estimators.networks.specification import squared_error
from usps_srm.estimators.networks.training import Recipe, VectorBatches, _keep_freed_memory

BATCH = 32
RATE = 0.003
STEPS = 100
# An operation belongs to the kind that names the outermost of itself and its callers.
KINDS = {
    "Matrix products": ("aten::bmm", "aten::baddbmm"),
    "Copying windows, and summing the copies' gradients": (
        "aten::index_select",
        "aten::embedding_bag",
    ),
    "Sigmoids, which stand for tanh": ("aten::sigmoid", "aten::tanh"),
}
OTHER = "Subsampling, slopes, the loss, Adam and other small operations"


def training_step(digits: Digits, count: int, strength: float) -> Callable[[], None]:
    images, labels = torch.tensor(digits.images), torch.tensor(digits.labels)
    networks = LeNets(len(digits.classes), seeds=range(count))
    gradient = partial(risks_and_gradient, strength=strength)
    descent = VectorBatches(networks, Recipe(squared_error, RATE, epochs=1), gradient)

    def step() -> None:
        batch = torch.randint(len(digits), (count, BATCH))
        descent.step(images[batch], labels[batch], RATE)

    return step


def profiled(step: Callable[[], None]) -> dict[str, float]:
    """Each kind's time in one step. Over several, the profiler's records cause page faults."""
    step()
    with torch.profiler.profile() as profile:
        step()
    times = dict.fromkeys([*KINDS, OTHER], 0.0)
    for event in profile.events():
        kind, caller = OTHER, event
        while caller:
            kind = next((k for k, names in KINDS.items() if caller.name.startswith(names)), kind)
            caller = caller.cpu_parent
        times[kind] += event.self_cpu_time_total
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="training digits, such as zip.train.gz")
    parser.add_argument("--networks", type=int, default=5, help="side by side (default: 5)")
    parser.add_argument("--strength", type=float, default=0, help="of double backpropagation")
    args = parser.parse_args()

    digits = decode(read_examples(args.train, "train"), None).digits
    _keep_freed_memory()
    step = training_step(digits, args.networks, args.strength)
    steps = [profiled(step) for _ in range(STEPS)]
    # The least time is the one that other programs have disturbed least.
    times = {kind: min(each[kind] for each in steps) for kind in steps[0]}
    for kind, time in times.items():
        print(f"{time / sum(times.values()):4.0%}  {kind}")


if __name__ == "__main__":
    main()
