"""The rough costs behind time limits and priorities, and the forecast of the progress bar."""

import pytest
from projects import DEFAULTS, EVERYTHING

from usps_srm.cli.forecast import START_SECONDS, Forecast
from usps_srm.cli.session import Session
from usps_srm.workflow.resources import Resources


def session(**config):
    own = {"mine": {"sklearn": "sklearn.svm.SVC"}}
    return Session(EVERYTHING | {"name": "absent", "seeds": 1, "own_methods": own} | config)


def steps(rule, **config):
    return [step for step in session(**config).steps if step.rule == rule]


@pytest.mark.parametrize(
    ("method", "times"),
    [("backprop", 8), ("modern_cnn", 8), ("mine", 8), ("max_margin", 64), ("knn", 64)],
)
def test_eight_times_the_digits_get_the_time_that_the_method_needs(method, times, monkeypatch):
    monkeypatch.setattr(Resources, "size", lambda _: 8)
    [step] = steps(f"fit_{method}")
    minutes = session().resources.minutes(step, attempt=1)
    assert minutes == int(5 + 5 * times * step.seconds / 60)


@pytest.mark.parametrize(
    ("rule", "config", "times"),
    [
        ("fit_backprop", {"seeds": 3}, 3),
        ("fit_backprop", {"epochs": 2 * DEFAULTS["epochs"]}, 2),
        ("validate_backprop", {"folds": 4}, 4 * 3 / 4),
        ("fit_modern_cnn", {"grids": {"modern_cnn": {"channels": [32, 64]}}}, 4),
    ],
)
def test_a_job_costs_what_it_is_asked_to_do(rule, config, times):
    [usual] = steps(f"fit_{rule.partition('_')[2]}")
    assert steps(rule, **config)[0].seconds == pytest.approx(times * usual.seconds)


def test_the_papers_methods_are_trained_before_all_else():
    priorities = {step.rule: step.priority for step in session().steps}
    training = [rule for rule in priorities if rule.startswith(("validate_", "fit_", "study_"))]
    order = [rule.partition("_")[2] for rule in sorted(training, key=priorities.get, reverse=True)]
    assert order[:2] == ["backprop"] * 2
    assert set(order[2:10]) == {"weight_decay", "double_backprop", "smoothing", "local_srm"}
    assert priorities["score_method"] > max(map(priorities.get, training))


@pytest.mark.parametrize("slowness", [0.5, 1, 3])
def test_the_forecast_learns_the_machines_pace_and_not_from_reused_fits(slowness):
    due = steps("fit_modern_cnn", seeds=25)
    each = slowness * (START_SECONDS + due[0].seconds)
    forecast = Forecast(list(due), cores=1)
    for step in due[20:]:
        forecast.finish(step, now=0, was_reused=True)
    for number, step in enumerate(due[:10]):
        forecast.started[step] = number * each
        forecast.finish(step, (number + 1) * each, was_reused=False)
    assert forecast.at(10 * each, size=1) == pytest.approx((0.5, 10 * each), rel=0.1)
