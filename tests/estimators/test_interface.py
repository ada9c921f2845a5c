"""The estimators as a user of scikit-learn meets them."""

import doctest
import inspect
import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline

import usps_srm
from usps_srm import estimators
from usps_srm.estimators import LeNetClassifier, LocalRidgeClassifier
from usps_srm.estimators.graded import GradedClassifier

TRAIN, TEST = slice(0, 120), slice(120, 160)
WORDS = np.array(["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"])
NETWORKS = [
    LeNetClassifier(epochs=3),
    estimators.ModernCnnClassifier(epochs=3, channels=4, distortion=0.2),
    estimators.ModuleClassifier(epochs=3),
]
ON_IMAGES = [
    *NETWORKS,
    estimators.TangentDistanceClassifier(neighbours=10),
    estimators.DeformationClassifier(neighbours=10),
]
ALL = [
    *ON_IMAGES,
    estimators.CommitteeClassifier(
        [("knn", estimators.KnnClassifier()), ("svm", estimators.MaxMarginClassifier())]
    ),
    estimators.KnnClassifier(),
    estimators.NadarayaWatsonClassifier(),
    estimators.MaxMarginClassifier(),
    LocalRidgeClassifier(neighbours=20),
    estimators.PointwiseRidgeClassifier(neighbours=20),
]


def each(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: type(model).__name__)


@each(ALL)
def test_a_clone_is_unfitted_and_learns_the_same_and_a_pickle_answers_the_same(X, y, model):
    fitted = clone(model).fit(X[TRAIN], y[TRAIN])
    copy, expected = clone(fitted), fitted.decision_function(X[TEST])
    with pytest.raises(NotFittedError):
        copy.predict(X[TEST])
    for other in (copy.fit(X[TRAIN], y[TRAIN]), pickle.loads(pickle.dumps(fitted))):
        np.testing.assert_array_equal(other.decision_function(X[TEST]), expected)


@each(ALL)
def test_text_labels_and_data_frames_give_the_answers_of_numbers_and_arrays(X, y, model):
    frame, words = pd.DataFrame(X).add_prefix("pixel "), pd.Series(WORDS[y])
    alphabet = np.sort(WORDS)
    numbered = clone(model).fit(X[TRAIN], alphabet.searchsorted(WORDS[y[TRAIN]]))
    worded = clone(model).fit(frame[TRAIN], words[TRAIN])
    assert worded.predict(frame[TEST]).tolist() == alphabet[numbered.predict(X[TEST])].tolist()
    assert worded.feature_names_in_[255] == "pixel 255"


@each(ALL)
def test_two_classes_have_one_score_that_is_positive_for_the_second(X, y, model):
    pair = np.isin(y, [4, 0])
    model = clone(model).set_params(**{"epochs": 15} if model in NETWORKS else {})
    scores = model.fit(X[pair][:64], y[pair][:64]).decision_function(X[pair][64:])
    assert scores.shape == (pair.sum() - 64,)
    assert np.mean((scores > 0) == (y[pair][64:] == 4)) > 0.9
    np.testing.assert_array_equal(model.predict(X[pair][64:]), np.where(scores > 0, 4, 0))


@each(ALL)
def test_cross_val_score_is_a_fit_for_each_fold(X, y, model):
    halves = slice(0, 60), slice(60, 120)
    expected = [clone(model).fit(X[a], y[a]).score(X[b], y[b]) for a, b in (halves[::-1], halves)]
    assert cross_val_score(model, X[TRAIN], y[TRAIN], cv=KFold(2)).tolist() == expected


def test_a_pipeline_fits_locally_on_the_networks_features(X, y):
    network, local = LeNetClassifier(epochs=3), LocalRidgeClassifier(neighbours=20)
    pipeline = clone(make_pipeline(network, local)).fit(X[TRAIN], WORDS[y[TRAIN]])
    local.fit(network.fit(X[TRAIN], WORDS[y[TRAIN]]).transform(X[TRAIN]), WORDS[y[TRAIN]])
    expected = local.decision_function(network.transform(X[TEST]))
    np.testing.assert_array_equal(pipeline.decision_function(X[TEST]), expected)
    assert pipeline.score(X[TEST], WORDS[y[TEST]]) > 0.8
    assert pipeline[-1].n_features_in_ == len(pipeline[0].get_feature_names_out()) == 192


def test_a_grid_search_reaches_both_steps_of_a_pipeline(X, y):
    pipeline = make_pipeline(LeNetClassifier(epochs=1), LocalRidgeClassifier(neighbours=40))
    grid = {"lenetclassifier__sigma": [30, 0.5], "localridgeclassifier__decay": [1e6, 0.1]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X[TRAIN], y[TRAIN])
    assert search.best_params_ == {name: values[-1] for name, values in grid.items()}
    assert search.score(X[TEST], y[TEST]) > 0.8


@each(ON_IMAGES)
@pytest.mark.parametrize("shape", [(64,), (784,), (8, 32), (1, 16, 16)], ids=str)
def test_images_of_another_shape_are_refused(X, y, model, shape):
    wrong, cause = np.zeros((20, *shape)), f"16x16 images.*{re.escape(str((20, *shape)))}"
    with pytest.raises(ValueError, match=cause):
        clone(model).fit(wrong, y[:20])
    with pytest.raises(ValueError, match=cause):
        clone(model).fit(X[:20], y[:20]).predict(wrong)


@each(ON_IMAGES)
def test_square_images_are_taken_as_their_rows(X, y, model):
    squares = X[:40].reshape(40, 16, 16)
    np.testing.assert_array_equal(
        clone(model).fit(squares, y[:40]).decision_function(squares),
        clone(model).fit(X[:40], y[:40]).decision_function(X[:40]),
    )


def test_pixels_on_another_scale_draw_a_warning(X, y):
    with pytest.warns(UserWarning, match="Pixels run from 0 to 255"):
        LeNetClassifier(epochs=1).fit(127.5 * (X[:32] + 1), y[:32])


def global_random_states():
    return torch.get_rng_state().numpy(), np.random.get_state()  # noqa: NPY002


@each([*ALL, GradedClassifier(DummyClassifier(strategy="uniform"))])
def test_the_global_random_states_are_left_alone(X, y, model):
    torch.rand(1), np.random.rand()  # noqa: NPY002  # away from where any seed would put them
    before = global_random_states()
    clone(model).fit(X[:40], y[:40]).predict(X[:9])
    np.testing.assert_equal(global_random_states(), before)


@each(NETWORKS)
def test_a_random_state_may_be_a_generator(X, y, model):
    def scores(seed):
        seeded = clone(model).set_params(random_state=np.random.RandomState(seed))
        return seeded.fit(X[:40], y[:40]).decision_function(X[:9])

    np.testing.assert_array_equal(scores(1), scores(1))
    assert not np.allclose(scores(1), scores(2))


@pytest.mark.parametrize("name", estimators.__all__)
def test_the_docstrings_example_runs(name):
    example = doctest.DocTestParser().get_doctest(
        inspect.getdoc(getattr(estimators, name)), {}, name, None, 0
    )
    assert any(f"{name}(" in step.source for step in example.examples)
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("name", estimators.__all__)
def test_the_docstring_gives_every_parameter_with_its_default(name):
    estimator = getattr(estimators, name)
    entries = re.findall(r"^(\w+) : .*default=(.*)\n {4}\S", inspect.getdoc(estimator), re.M)
    parameters = inspect.signature(estimator).parameters
    assert [parameter for parameter, _ in entries] == list(parameters)
    for parameter, text in entries:
        default = parameters[parameter].default
        assert callable(default) or text.strip('"') == str(default), parameter


def test_importing_the_package_imports_nothing_heavy():
    script = "import sys, usps_srm, usps_srm.estimators; print(*sys.modules)"
    environment = os.environ | {"PYTHONPATH": str(Path(usps_srm.__file__).parents[1])}
    imported = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert not {"snakemake", "mlflow", "torch"} & set(imported.split())
