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
from usps_srm.estimators import LeNetClassifier, LocalRidgeClassifier
from usps_srm.estimators.devices import resolve_device
from usps_srm.estimators.trial import Trial
from usps_srm.workflow.plan import Plan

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


def training_seconds(digits: Digits, plan: Plan) -> tuple[float, LeNetClassifier]:
    """For one network, when the seeds train together."""
    trials = [Trial(np.arange(len(digits)), seed) for seed in range(plan.config.seeds)]
    setting = plan.candidates("backprop")[0] | {"epochs": EPOCHS, "device": plan.config.device}
    network = LeNetClassifier(**setting)
    seconds, networks = timed(lambda: network._fit_each(digits.images, digits.labels, trials))
    return seconds / len(trials), networks[0]


def local_fit_seconds(data: Dataset, network: LeNetClassifier, plan: Plan) -> tuple[float, float]:
    """Ours and scikit-learn's for all test images, as the mean over the grid's settings."""
    settings = plan.candidates("local_srm")
    model = LocalRidgeClassifier(device=plan.config.device)
    model.fit(network.transform(data.train.images), data.train.labels)
    jobs = plan.validation_jobs("local_srm").values()
    ours, _ = timed(
        lambda: [model._sweep(network.transform(data.test.images), job) for job in jobs]
    )

    points, targets = model.points_, model.targets_
    queries = network.transform(data.test.images[:RIDGE_SAMPLE])
    search = NearestNeighbors().fit(points)

    def one_at_a_time() -> None:
        for setting in settings:
            nearest = search.kneighbors(queries, setting["neighbours"], return_distance=False)
            for query, rows in zip(queries, nearest, strict=True):
                ridge = Ridge(setting["decay"] * model.spread_).fit(points[rows], targets[rows])
                ridge.predict(query[None])

    theirs = timed(one_at_a_time)[0] * len(data.test) / len(queries)
    return ours / len(settings), theirs / len(settings)
