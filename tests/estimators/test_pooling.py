"""The committee's rule, on members whose true worth is known."""

import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from usps_srm.estimators import CommitteeClassifier, KnnClassifier, MaxMarginClassifier
from usps_srm.estimators.pooling import fit_weights, pool


def witnesses(*signals, n=20_000):
    """Each sees the class through its own unit noise. By Bayes, its best weight is its signal."""
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=n)
    truth = np.multiply.outer(signals, np.eye(4)[labels])
    return truth + rng.normal(size=truth.shape), labels


@pytest.mark.parametrize("signals", [(2,), (1.5, 0.5), (1, 1, 0)])
def test_with_many_digits_the_weights_are_those_of_bayes(signals):
    assert fit_weights(*witnesses(*signals)) == pytest.approx(signals, abs=0.07)


def test_a_members_units_and_offsets_change_nothing():
    scores, labels = witnesses(2, 1, n=300)
    offsets = np.random.default_rng(1).normal(size=(2, 300, 1))
    other = (scores + offsets) * np.reshape([1e-4, 1e3], (2, 1, 1))
    expected = pool(scores, fit_weights(scores, labels))
    np.testing.assert_allclose(pool(other, fit_weights(other, labels)), expected, atol=1e-3)


def test_a_contrary_or_silent_member_has_no_say_and_a_faultless_one_a_finite_say():
    scores, labels = witnesses(-2, 0, 50, n=100)
    scores[1] = 7
    weights = fit_weights(scores, labels)
    assert weights[:2].tolist() == [0, 0]
    assert 0 < weights[2] < 1
    assert (pool(scores, weights).argmax(axis=1) == labels).all()


def test_a_member_that_only_remembers_has_next_to_no_say():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 5)), rng.integers(3, size=600)
    committee = CommitteeClassifier([("knn", KnnClassifier())]).fit(X, y)
    assert committee.estimators_[0][1].score(X, y) == 1
    assert np.exp(committee.decision_function(X)).max() < 0.45


def test_members_may_be_pipelines_and_be_tuned(X, y):
    linear = make_pipeline(StandardScaler(), LogisticRegression())
    committee = CommitteeClassifier([("linear", linear), ("svm", MaxMarginClassifier())])
    search = GridSearchCV(committee, {"svm__C": [3.0]}, cv=2, error_score="raise")
    best = search.fit(X[:100], y[:100]).best_estimator_
    (_, linear), (_, svm) = best.estimators_
    own = [member.decision_function(X[100:120]) for member in (linear, svm)]
    expected = log_softmax(best.weights_[0] * own[0] + best.weights_[1] * own[1], axis=1)
    assert svm.C == 3
    np.testing.assert_allclose(best.decision_function(X[100:120]), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("members", "labels", "message"),
    [
        ([], "aabb", "not empty"),
        ([KnnClassifier()], "aabb", r"list of \(name, classifier\)"),
        ([("a", KnnClassifier())] * 2, "aabb", "not unique"),
        ([("a", KnnClassifier())], "aaab", "none of it can be held out"),
    ],
)
def test_what_cannot_be_pooled_is_refused(members, labels, message):
    with pytest.raises(ValueError, match=message):
        CommitteeClassifier(members).fit(np.eye(4), list(labels))
