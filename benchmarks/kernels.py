"""Training and local fits on one thread, each beside the straightforward way."""

import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from plain_loop import train_plainly
from sklearn.linear_model import Ridge
from sklearn.neighbors import NearestNeighbors

from usps_srm.data.dataset import Dataset
from usps_srm.data.digits import Digits
from usps_srm.learners import backprop, local_srm
from usps_srm.learners.base import FeatureModel, Task, Trial
from usps_srm.learners.devices import resolve_device
from usps_srm.planning.plan import Plan

EPOCHS = 30
RIDGE_SAMPLE = 200  # queries a setting on which scikit-learn is timed

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def plain_loop_seconds(digits: Digits, plan: Plan) -> float:
    device = resolve_device(plan.config.device).type
    train_plainly(digits, 1, device)  # imports and warms up
    return timed(lambda: train_plainly(digits, EPOCHS, device))[0]


def training_seconds(digits: Digits, plan: Plan) -> tuple[float, FeatureModel]:
    """For one network, when the seeds train together."""
    trials = [Trial(np.arange(len(digits)), seed) for seed in range(plan.config.seeds)]
    task = Task(digits, trials, plan.candidates("backprop")[0], EPOCHS, plan.config.device)
    seconds, networks = timed(lambda: backprop.fit(task))
    return seconds / len(trials), networks[0]


def local_fit_seconds(data: Dataset, network: FeatureModel, plan: Plan) -> tuple[float, float]:
    """Ours and scikit-learn's for all test images, as the mean over the grid's settings."""
    trial = Trial(np.arange(len(data.train)), 0, base=network)
    settings = plan.candidates("local_srm")
    (model,) = local_srm.fit(Task(data.train, [trial], settings[0], device=plan.config.device))
    jobs = plan.validation_jobs("local_srm").values()
    ours, _ = timed(lambda: [model.sweep(data.test.images, job) for job in jobs])

    points, targets = model.points.cpu().numpy(), model.targets.cpu().numpy()
    queries = network.features(data.test.images[:RIDGE_SAMPLE])
    search = NearestNeighbors().fit(points)

    def one_at_a_time() -> None:
        for setting in settings:
            nearest = search.kneighbors(queries, setting["neighbours"], return_distance=False)
            for query, rows in zip(queries, nearest, strict=True):
                ridge = Ridge(setting["decay"] * model.spread).fit(points[rows], targets[rows])
                ridge.predict(query[None])

    theirs = timed(one_at_a_time)[0] * len(data.test) / len(queries)
    return ours / len(settings), theirs / len(settings)
