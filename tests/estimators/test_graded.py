"""The maximum-margin classifier, and users' classifiers behind `GradedClassifier`."""

import warnings

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, RadiusNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from usps_srm.estimators import MaxMarginClassifier
from usps_srm.estimators.graded import GradedClassifier
from usps_srm.estimators.margins import svm
from usps_srm.estimators.trial import Trial


@pytest.mark.parametrize("classes", [2, 10])
def test_max_margin_is_scikit_learns_svm(X, y, classes):
    labels = y[:300] % classes
    model = MaxMarginClassifier(C=3, gamma=0.01).fit(X[:300], labels)
    reference = SVC(C=3, gamma=0.01, break_ties=True).fit(X[:300], labels)
    np.testing.assert_array_equal(model.predict(X), reference.predict(X))


@pytest.mark.parametrize(("large", "warned"), [(100, False), (99, True)])
def test_the_svm_warns_of_a_large_set(X, y, monkeypatch, large, warned):
    monkeypatch.setattr(svm, "LARGE", large)
    with warnings.catch_warnings(record=True, action="always") as caught:
        MaxMarginClassifier().fit(X[:100], y[:100])
    assert any("leave it out of `methods`" in str(w.message) for w in caught) == warned


def test_an_svms_grade_is_its_narrowest_margin_against_another_class(X, y):
    y = y % 3
    model = MaxMarginClassifier(C=3, gamma=0.01).fit(X, y)
    duels = [
        SVC(C=3, gamma=0.01).fit(X[y != absent], y[y != absent] == 1).decision_function(X)
        for absent in (0, 2)
    ]
    np.testing.assert_allclose(model.decision_function(X)[:, 1], np.min(duels, axis=0), atol=1e-2)


def test_a_classifier_that_needs_a_fit_for_each_setting_sweeps_only_its_own(X, y):
    model = MaxMarginClassifier().fit(X[:60], y[:60])
    np.testing.assert_array_equal(model._sweep(X[:9], [{}]), [model.decision_function(X[:9])])
    with pytest.raises(NotImplementedError, match="a fit for each setting"):
        model._sweep(X[:9], [{"C": 1}, {"C": 2}])


@pytest.mark.parametrize("classes", [2, 3, 10])
@pytest.mark.parametrize(
    "own",
    [
        SVC(decision_function_shape="ovo"),
        RidgeClassifier(),
        KNeighborsClassifier(n_neighbors=2),
        DummyClassifier(strategy="uniform", random_state=1),
    ],
    ids=lambda own: type(own).__name__,
)
def test_an_own_classifiers_prediction_is_kept_whatever_its_grades(X, y, classes, own):
    labels = y[:60] % classes
    expected = clone(own).fit(X[:60], labels).predict(X)
    np.testing.assert_array_equal(GradedClassifier(own).fit(X[:60], labels).predict(X), expected)


def forest(seed):
    return make_pipeline(StandardScaler(), RandomForestClassifier(3, random_state=seed))


@pytest.mark.parametrize(("own_seed", "used"), [(None, [4, 5]), (9, [9, 9])])
def test_a_forest_inside_a_pipeline_is_seeded_unless_it_has_a_seed(X, y, own_seed, used):
    own, trials = forest(own_seed), [Trial(np.arange(100), seed) for seed in (4, 5)]
    for model, seed in zip(GradedClassifier(own)._fit_each(X, y, trials), used, strict=True):
        assert model.estimator_[-1].random_state == seed
        expected = forest(seed).fit(X[:100], y[:100]).predict_proba(X)
        np.testing.assert_array_equal(model.decision_function(X), expected)
    assert own[-1].random_state == own_seed


def test_a_part_that_get_params_does_not_show_is_seeded_too(X, y):
    own = CalibratedClassifierCV(GaussianNB(), cv=KFold(2, shuffle=True))
    first, again, other = (
        GradedClassifier(own, seed).fit(X[:100], y[:100] % 2).decision_function(X).tolist()
        for seed in (0, 0, 1)
    )
    assert first == again != other


@pytest.mark.filterwarnings("ignore:Outlier label")
def test_a_prediction_of_minus_one_is_refused(X, y):
    own = RadiusNeighborsClassifier(radius=0.1, outlier_label=-1)
    with pytest.raises(ValueError, match="predicts -1, which is not one of the classes 0 to 9"):
        GradedClassifier(own).fit(X[:60], y[:60]).predict(X[55:65])


def test_too_few_answers_are_refused(X, y):
    class Forgetful(RidgeClassifier):
        def predict(self, X):
            return super().predict(X)[1:]

    with pytest.raises(ValueError, match="499 answers for 500 digits"):
        GradedClassifier(Forgetful()).fit(X[:60], y[:60]).predict(X)


@pytest.mark.parametrize(
    ("own", "cause"),
    [(MultinomialNB(), "Negative values"), (KNeighborsClassifier(100), "n_neighbors = 100")],
)
def test_a_classifier_that_refuses_the_digits_gives_its_own_reason(X, y, own, cause):
    with pytest.raises(ValueError, match=cause):
        GradedClassifier(own).fit(X[:60], y[:60]).predict(X)


def test_a_polynomial_kernel_on_smoothed_digits_is_its_formula(X, y):
    blurred = gaussian_filter(X.reshape(-1, 16, 16), (0, 0.75, 0.75), mode="constant", cval=-1)
    blurred = blurred.reshape(len(X), -1).astype(float)
    gram = (0.01 * blurred @ blurred[:100].T + 1) ** 2
    reference = SVC(C=0.1, kernel="precomputed").fit(gram[:100], y[:100] % 2)
    ours = MaxMarginClassifier(0.1, 0.01, "polynomial", degree=2, sigma=0.75).fit(
        X[:100], y[:100] % 2
    )
    np.testing.assert_allclose(
        ours.decision_function(X), 2 * reference.decision_function(gram), atol=0.01
    )
    with pytest.raises(ValueError, match="sigma blurs rows of 256"):
        ours.fit(X[:, :64], y)
