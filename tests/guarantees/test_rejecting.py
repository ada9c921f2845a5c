import re

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.multiclass import OutputCodeClassifier

from usps_srm.guarantees import RejectingClassifier

LEVELS = (np.arange(1000) + 0.5) / 1000
# The chance of a mistake at each level of confidence. The target is 10%.
CURVES = {
    "falling": 0.4 * (1 - LEVELS),
    "always just over": np.full(1000, 0.101),
    "wavy": 0.1 + 0.09 * np.sin(25 * LEVELS + 2),
}


def threshold(model, scores, wrong, groups=None, target=0.1):
    try:
        return RejectingClassifier(model, max_error=target).fit(scores, wrong, groups).threshold_
    except ValueError as error:
        assert "cannot guarantee" in str(error)
        return np.inf


@pytest.mark.parametrize(
    ("curve", "decimals"), [("falling", 4), ("falling", 1), ("always just over", 4), ("wavy", 4)]
)
def test_the_promise_seldom_fails_even_with_tied_scores(stored, most_failures, curve, decimals):
    rng, rates, scores = np.random.default_rng(0), CURVES[curve], LEVELS.round(decimals)
    failures, accepted = 0, []
    for drawn in rng.integers(1000, size=(1000, 1500)):
        kept = scores >= threshold(stored, scores[drawn], rng.random(1500) < rates[drawn])
        failures += kept.any() and rates[kept].mean() > 0.1
        accepted.append(kept.mean())
    assert failures <= most_failures
    assert curve != "falling" or np.mean(accepted) > 0.25  # of the 0.5 that could be


def test_the_promise_seldom_fails_for_uneven_writers_where_pooling_often_does(
    stored, most_failures, monkeypatch
):
    """One writer in eight is always wrong under a score of 0.8, and writes less."""
    monkeypatch.setattr("usps_srm.guarantees.thresholds.STEPS_WITH_GROUPS", 12)  # for speed
    rng, found = np.random.default_rng(0), []
    for _ in range(1000):
        is_poor = rng.random(150) < 1 / 8
        groups = np.arange(150).repeat(1 + rng.poisson(np.where(is_poor, 3, 8)))
        scores = rng.random(len(groups))
        wrong = is_poor[groups] & (scores < 0.8)
        found.append([threshold(stored, scores, wrong, given, 0.09) for given in (groups, None)])
    # (0.8 - t) / (8 (1 - t)) is 0.09 at t = 2 / 7.
    grouped, pooled = np.sum(np.array(found) < 2 / 7, axis=0)
    assert grouped <= most_failures < pooled


def test_groups_are_honoured_when_there_are_enough(stored):
    rng = np.random.default_rng(0)
    scores, groups = rng.random(20_000), rng.integers(1000, size=20_000)
    wrong = rng.random(20_000) < 0.4 * (1 - scores)
    careful = RejectingClassifier(stored, max_error=0.1).fit(scores, wrong, groups.astype(str))
    assert 0.5 < careful.threshold_ < 0.6
    assert 0.08 < careful.certificate_.error < 0.1
    assert "the 950 groups" in str(careful.certificate_)
    with pytest.raises(ValueError, match=r"These 5 groups .* at least 32 groups"):
        careful.fit(scores, wrong, groups % 5)


def test_299_examples_with_no_error_promise_one_per_cent_and_298_do_not(stored):
    for n in range(299, 1400, 50):
        assert threshold(stored, np.linspace(0, 1, n), np.zeros(n), target=0.01) == -np.inf
    with pytest.raises(ValueError, match="at least 299 examples"):
        RejectingClassifier(stored).fit(np.ones(298), np.zeros(298))


@pytest.mark.parametrize("target", [0.05, 0.2])
def test_with_no_error_the_fewest_groups_that_it_names_will_do_and_so_will_any_more(stored, target):
    def fit(n):
        careful = RejectingClassifier(stored, max_error=target)
        return careful.fit(np.linspace(0, 1, n), np.zeros(n), groups=np.arange(n))

    with pytest.raises(ValueError, match="at least") as refusal:
        fit(5)
    fewest = int(re.search(r"at least (\d+) groups", str(refusal.value))[1])
    assert all(fit(n).threshold_ == -np.inf for n in range(fewest, 2 * fewest))
    with pytest.raises(ValueError, match=f"at least {fewest} groups"):
        fit(fewest - 1)


def test_the_number_that_it_asks_for_is_enough(stored):
    def sample(n):
        return np.ones(n), np.arange(n) % 150 == 75

    with pytest.raises(ValueError, match="it would take about") as refusal:
        RejectingClassifier(stored).fit(*sample(600))
    needed = int(re.search(r"about (\d+)", str(refusal.value))[1])
    assert threshold(stored, *sample(needed), target=0.01) == -np.inf
    assert threshold(stored, *sample(needed // 4), target=0.01) == np.inf


def test_a_hopeless_model_is_not_told_to_get_more_data(stored):
    with pytest.raises(ValueError, match="unlikely to help"):
        RejectingClassifier(stored).fit(np.linspace(0, 1, 900), np.arange(900) % 2)


def test_only_the_order_of_the_scores_matters(stored):
    rng = np.random.default_rng(0)
    scores = rng.random(3000)
    wrong = rng.random(3000) < 0.4 * (1 - scores)
    kept = [np.mean(s >= threshold(stored, s, wrong)) for s in (scores, 0.1 + scores / 1e6)]
    assert kept[0] == kept[1] > 0.3


@pytest.mark.parametrize("classes", [2, 4])
def test_a_model_without_probabilities_is_judged_by_its_lead_and_stays_as_it_is(classes):
    X, y = make_blobs(100_000, centers=2.5 * np.eye(classes), random_state=0)
    y = np.array(list("abcd"))[y]
    model = RidgeClassifier().fit(X[:1000], y[:1000])
    before = model.coef_.copy()
    careful = clone(RejectingClassifier(model, max_error=0.02)).fit(X[1000:5000], y[1000:5000])
    kept, wrong = careful.accepts(X[5000:]), careful.predict(X[5000:]) != y[5000:]
    assert wrong[kept].mean() < 0.02 < wrong.mean()
    assert kept.mean() > 0.5
    assert careful.estimator is model
    np.testing.assert_array_equal(model.coef_, before)


def test_it_accepts_as_much_as_mapie_does(stored):
    control = pytest.importorskip("mapie.risk_control")
    rng = np.random.default_rng(0)
    scores = 1 - rng.beta(0.4, 2, 3000) / 2
    wrong = (rng.random(3000) > scores).astype(int)
    risk = control.BinaryRisk(lambda y, p: y != p, lambda y, p: ~np.isnan(p), False)
    peer = control.MultiClassificationLTTController(
        lambda X: np.column_stack([X, 1 - X]), [risk], [0.03], 0.95, control.abstention_rate
    )
    theirs = peer.calibrate(scores, wrong).valid_predict_params.min()
    assert 0.5 < threshold(stored, scores, wrong, target=0.03) <= theirs


def test_bad_arguments_are_refused(stored):
    X, y = np.ones(400), np.zeros(400)
    for name in ("max_error", "delta"):
        for bad in (0, 1, -0.1, None, "1%"):
            with pytest.raises(ValueError, match=name):
                RejectingClassifier(stored, **{name: bad}).fit(X, y)
    with pytest.raises(ValueError, match="not finite"):
        RejectingClassifier(stored).fit(X * np.nan, y)
    with pytest.raises(NotFittedError):
        RejectingClassifier(stored).accepts(X)
    blobs = make_blobs(random_state=0)
    with pytest.raises(NotFittedError):
        RejectingClassifier(RidgeClassifier()).fit(*blobs)
    with pytest.raises(ValueError, match="neither predict_proba nor decision_function"):
        RejectingClassifier(OutputCodeClassifier(RidgeClassifier()).fit(*blobs)).fit(*blobs)
