"""The rough costs behind time limits, and the forecast that the progress bar shows."""

from pathlib import Path

import pytest
from projects import DEFAULTS

from usps_srm.cli.forecast import Forecast, Task
from usps_srm.workflow.config import read_config
from usps_srm.workflow.costs import Costs
from usps_srm.workflow.plan import Plan

ONE_SEED = {"seeds": "0-0"}


def costs(**config):
    own = {"mine": {"sklearn": "sklearn.svm.SVC"}}
    return Costs(Plan(read_config(DEFAULTS | {"name": "absent", "own_methods": own} | config)))


@pytest.mark.parametrize(
    ("method", "times"),
    [("backprop", 8), ("modern_cnn", 8), ("mine", 8), ("max_margin", 64), ("knn", 64)],
)
def test_eight_times_the_digits_cost_what_the_method_does(method, times):
    small, large = (costs().training_seconds(method, ONE_SEED, size) for size in (1, 8))
    assert large / small == pytest.approx(times)


@pytest.mark.parametrize(
    ("method", "config", "wildcards", "times"),
    [
        ("backprop", {}, {"seeds": "5-7"}, 3),
        ("backprop", {"epochs": 2 * DEFAULTS["epochs"]}, ONE_SEED, 2),
        ("backprop", {"folds": 4}, {"folds": "0-1"}, 2 * 3 / 4),
        ("modern_cnn", {"grids": {"modern_cnn": {"channels": [32, 64]}}}, ONE_SEED, 4),
    ],
)
def test_a_job_costs_what_it_is_asked_to_do(method, config, wildcards, times):
    usual = costs().training_seconds(method, ONE_SEED, 1)
    assert costs(**config).training_seconds(method, wildcards, 1) == pytest.approx(times * usual)


@pytest.mark.parametrize("slowness", [0.5, 1, 3])
def test_the_forecast_learns_the_machines_pace(slowness):
    tasks = [Task("fit_modern_cnn", (("seeds", f"{n}-{n}"),), Path()) for n in range(20)]
    each = slowness * costs().job_seconds("fit_modern_cnn", ONE_SEED, 1)
    forecast = Forecast(costs(), cores=1)
    for done in range(11):
        states = ["done"] * done + ["running"] + ["waiting"] * (19 - done)
        forecast.update(dict(zip(tasks, states, strict=True)), now=done * each)
    assert forecast.share == pytest.approx(0.5)
    assert forecast.seconds_left == pytest.approx(10 * each, rel=0.1)
