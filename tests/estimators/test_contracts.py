"""What users of scikit-learn and torch take for granted of any estimator."""

import dataclasses
import inspect
import pkgutil
import threading
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
import torch
from joblib import Parallel, delayed
from mapie.classification import SplitConformalClassifier
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from torch import nn

from usps_srm import UserError, estimators
from usps_srm.estimators import (
    CommitteeClassifier,
    KnnClassifier,
    LeNetClassifier,
    LocalRidgeClassifier,
    ModernCnnClassifier,
    ModuleClassifier,
    NadarayaWatsonClassifier,
    torch_state,
)
from usps_srm.estimators.networks.modern_cnn import Cnn
from usps_srm.estimators.trial import History
from usps_srm.methods import built_in_methods
from usps_srm.protocol.building import build
from usps_srm.protocol.records import Learner


def with_dropout(classes):
    return nn.Sequential(nn.Flatten(), nn.Dropout(0.2), nn.Linear(256, classes))


def noisy_penalty(network, images, losses):
    return 0.1 * torch.rand(len(losses)) * losses


CNN = ModernCnnClassifier(epochs=2, channels=4, distortion=0.2)
NETWORKS = [
    LeNetClassifier(epochs=2, strength=0.1, sigma=0.5),
    LeNetClassifier(epochs=1, optimizer="second_order"),
    LeNetClassifier(epochs=2, penalty=noisy_penalty),
    CNN,
    ModuleClassifier(with_dropout, epochs=2, batch_size=16),
]
DISTANCES = [
    estimators.TangentDistanceClassifier(neighbours=20),
    estimators.DeformationClassifier(neighbours=20),
]
LOCAL = [LocalRidgeClassifier(neighbours=20), estimators.PointwiseRidgeClassifier(neighbours=20)]
IN_TORCH = [*NETWORKS, *DISTANCES, *LOCAL]
VOTES = [KnnClassifier(neighbours=4), NadarayaWatsonClassifier(width=3.0)]
SVM = estimators.MaxMarginClassifier()
COMMITTEE = CommitteeClassifier([("knn", KnnClassifier()), ("svm", SVM)])
ALL = [*IN_TORCH, *VOTES, SVM, COMMITTEE]
WITH_PROBABILITIES = [
    clone(CNN).set_params(epochs=10),
    ModuleClassifier(epochs=10),
    *DISTANCES,
    *VOTES,
    COMMITTEE,
]


def each(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: type(model).__name__)


def scores(model, X, y):
    return clone(model).fit(X[:30], y[:30]).decision_function(X[30:40])


@each(ALL)
def test_numpys_numbers_give_the_answers_of_pythons(X, y, model):
    narrowest = {int: np.int8, float: np.float64, str: np.str_}  # 20 squared overflows an int8
    own = model.get_params(deep=False).items()
    numpys = {key: narrowest[type(value)](value) for key, value in own if type(value) in narrowest}
    np.testing.assert_array_equal(
        scores(clone(model).set_params(**numpys), X, y), scores(model, X, y)
    )


def test_a_grid_may_be_an_arange(X, y):
    pipeline = make_pipeline(LeNetClassifier(epochs=2), LocalRidgeClassifier())
    grid = {"localridgeclassifier__neighbours": np.arange(10, 30, 10)}
    search = GridSearchCV(pipeline, grid, cv=2).fit(X[:120], y[:120])
    assert (search.cv_results_["mean_test_score"] > 0.5).all()


@pytest.mark.parametrize("name", estimators.__all__)
def test_a_bad_hyperparameter_is_refused_by_name_when_fitting(X, y, name):
    estimator = getattr(estimators, name)
    assert {field.name for field in dataclasses.fields(estimator)} == set(estimator().get_params())
    for key, default in estimator().get_params().items():
        fraction = [2.5] if isinstance(default, int) else []
        for bad in [object(), "1", -1, np.nan, np.inf, True, *fraction]:
            model = estimator(**{key: bad})
            with pytest.raises(ValueError, match=f"'{key}' parameter of {name}"):
                model.fit(X[:20], y[:20])


@pytest.mark.parametrize("name", ["sklearn.svm.SVC", "usps_srm.estimators.MaxMarginClassifier"])
def test_a_run_refuses_a_bad_hyperparameter_before_any_fit(name):
    learner = Learner(estimator="", kind="sklearn", own=name)
    assert build(learner, {"C": 2}).estimator.C == 2
    with pytest.raises(UserError, match="'C' parameter"):
        build(learner, {"C": -1})


def test_a_methods_settings_are_its_estimators_own():
    for method in built_in_methods().values():
        taken = inspect.signature(pkgutil.resolve_name(method.estimator_path)).parameters
        assert set(method.grid) <= set(method.settings) <= set(taken) - {"device", "random_state"}


@each(WITH_PROBABILITIES)
def test_probabilities_serve_log_loss_soft_voting_and_conformal_sets(X, y, model):
    search = GridSearchCV(model, {}, scoring="neg_log_loss", cv=2).fit(X[:120], y[:120])
    assert np.isfinite(search.best_score_)

    fitted, queries = search.best_estimator_, X[300:400]
    own = fitted.predict_proba(queries)
    np.testing.assert_allclose(own.sum(axis=1), 1, rtol=1e-12)
    np.testing.assert_array_equal(own.argmax(axis=1), fitted.predict(queries))

    voting = VotingClassifier([("ours", model), ("other", KNeighborsClassifier())], voting="soft")
    other = voting.fit(X[:120], y[:120]).estimators_[1].predict_proba(queries)
    np.testing.assert_allclose(voting.predict_proba(queries), (own + other) / 2)

    conformal = SplitConformalClassifier(fitted, confidence_level=0.8, prefit=True)
    _, sets = conformal.conformalize(X[200:300], y[200:300]).predict_set(queries)
    assert sets[np.arange(100), y[300:400], 0].mean() > 0.6
    assert sets.sum(axis=1).mean() < 5


def test_votes_are_the_shares_of_scikit_learn_and_of_the_formula():
    rng = np.random.default_rng(0)
    X, y, queries = rng.normal(size=(40, 3)), rng.integers(3, size=40), rng.normal(size=(50, 3))
    knn, watson = (clone(model).fit(X, y) for model in VOTES)
    expected = KNeighborsClassifier(4).fit(X, y).predict_proba(queries)
    np.testing.assert_allclose(knn.predict_proba(queries), expected, atol=1e-11)
    assert (expected.argmax(axis=1) != knn.predict(queries)).any()  # some votes tie
    np.testing.assert_array_equal(knn.predict_proba(queries).argmax(axis=1), knn.predict(queries))

    votes = np.exp(-cdist(queries, X, "sqeuclidean") / 3**2) @ np.eye(3)[y]
    np.testing.assert_allclose(watson.predict_proba(queries), votes / votes.sum(1, keepdims=True))


@each([LeNetClassifier(epochs=5), *LOCAL, SVM])
def test_other_scores_become_probabilities_by_calibration(X, y, model):
    assert not hasattr(model, "predict_proba")
    calibrated = CalibratedClassifierCV(model, cv=2, ensemble=False).fit(X[:150], y[:150])
    assert calibrated.predict_proba(X[150:200])[np.arange(50), y[150:200]].mean() > 0.2


def setting(change, value, usual):
    @contextmanager
    def changed():
        change(value)
        try:
            yield
        finally:
            change(usual)

    return changed


SURROUNDINGS = {
    "float64": setting(torch.set_default_dtype, torch.float64, torch.float32),
    "rough products": setting(torch.set_float32_matmul_precision, "medium", "highest"),
    "no_grad": torch.no_grad,
    "inference_mode": torch.inference_mode,
    "autocast": lambda: torch.autocast("cpu"),
    "default device": lambda: torch.device("meta"),
}


def torchs_state():
    cudnn = torch.backends.cudnn
    return (
        (torch.get_default_dtype(), torch.get_float32_matmul_precision()),
        (torch.is_grad_enabled(), torch.is_autocast_enabled("cpu"), torch.get_default_device()),
        (cudnn.deterministic, cudnn.benchmark, cudnn.allow_tf32),
        torch.get_rng_state().tolist(),
    )


@each(IN_TORCH)
def test_what_the_caller_set_in_torch_changes_nothing_and_is_not_changed(X, y, model):
    expected = scores(model, X, y)
    for name, surrounding in SURROUNDINGS.items():
        with surrounding():
            before = torchs_state()
            np.testing.assert_array_equal(scores(model, X, y), expected, name)
            assert torchs_state() == before, name


@each(NETWORKS)
def test_stored_weights_load_whatever_the_caller_set_in_torch(X, y, model):
    fitted = clone(model).fit(X[:30], y[:30])
    expected = fitted.decision_function(X[:9])
    for name, surrounding in SURROUNDINGS.items():
        with surrounding():
            loaded = clone(model)._restore(fitted._weights(), 10, History({}, diverged=False))
            np.testing.assert_array_equal(loaded.decision_function(X[:9]), expected, name)


@each(NETWORKS)
def test_threads_give_the_answers_of_one_thread(X, y, model):
    expected = scores(model, X, y)
    with SURROUNDINGS["float64"]():
        before = torchs_state()
        threads = Parallel(n_jobs=3, prefer="threads")
        for answers in threads(delayed(scores)(model, X, y) for _ in range(3)):
            np.testing.assert_array_equal(answers, expected)
        assert torchs_state() == before


@each([NETWORKS[0], CNN])
def test_our_networks_never_touch_the_global_generator(X, y, model, monkeypatch):
    """So another thread may draw from it meanwhile."""
    monkeypatch.setattr(torch, "set_rng_state", lambda state: pytest.fail("it was borrowed"))
    before = torchs_state()
    scores(model, X, y)
    assert torchs_state() == before


def test_the_cnn_starts_from_torchs_usual_weights():
    ours = Cnn(classes=10, channels=4, seed=3)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(3)
        for layer in ours.modules():
            if isinstance(layer, nn.Conv2d):
                usual = nn.Conv2d(
                    layer.in_channels, layer.out_channels, layer.kernel_size, bias=False
                )
                assert torch.equal(layer.weight, usual.weight)
        assert torch.equal(ours.head.bias, nn.Linear(16, 10).bias)


def test_cudnns_flags_last_until_the_last_thread_is_done(monkeypatch):
    monkeypatch.setattr(torch_state, "resolve_device", torch.device)
    before, entered, released = torchs_state(), threading.Event(), threading.Event()

    def compute():
        with torch_state.computing_on("cuda"):
            entered.set()
            released.wait()

    other = threading.Thread(target=compute, daemon=True)
    with torch_state.computing_on("cuda"):
        other.start()
        assert entered.wait(60)
    meanwhile = torch.backends.cudnn.deterministic, torch.backends.cudnn.allow_tf32
    released.set()
    other.join()
    assert meanwhile == (True, False)
    assert torchs_state() == before


@each(IN_TORCH)
def test_the_cpu_leaves_a_gpu_alone(X, y, model, monkeypatch):
    expected = scores(model, X, y)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    for name in ("_lazy_init", "current_device", "get_rng_state", "manual_seed", "manual_seed_all"):
        monkeypatch.setattr(torch.cuda, name, lambda *_, name=name: pytest.fail(f"cuda.{name}"))
    np.testing.assert_array_equal(scores(model, X, y), expected)


def test_a_committees_members_may_pick_columns_by_name():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=80)
    frame = pd.DataFrame(
        {"size": y + rng.normal(0, 0.2, 80), "colour": np.array(["red", "blue"])[y], "gap": np.nan},
        index=rng.permutation(80),
    )
    sizes = make_column_transformer(("passthrough", ["size"]))
    colours = make_column_transformer((OneHotEncoder(), ["colour"]))
    members = [
        ("sizes", make_pipeline(sizes, KnnClassifier())),
        ("colours", make_pipeline(colours, LogisticRegression())),
    ]
    committee = CommitteeClassifier(members).fit(frame[:60], y[:60])
    assert committee.score(frame[60:], y[60:]) == 1
    with pytest.raises(ValueError, match="feature names"):
        committee.predict(frame.rename(columns={"size": "width"}))


def test_a_committees_member_is_a_parameter():
    committee = clone(COMMITTEE).set_params(svm=KnnClassifier(), svm__neighbours=5, folds=2)
    assert committee.get_params()["svm__neighbours"] == committee.estimators[1][1].neighbours == 5
    assert committee.folds == 2
    for name in ("folds", "a__b"):
        with pytest.raises(ValueError, match=f"cannot be called '{name}'"):
            CommitteeClassifier([(name, KnnClassifier())]).fit(np.eye(4), list("aabb"))


def with_features(classes):
    module = nn.Sequential()
    module.features = nn.Sequential(nn.Flatten(), nn.Linear(256, 8))
    module.head = nn.Linear(8, classes)
    return module


@pytest.mark.parametrize(("module", "has_features"), [(None, False), (with_features, True)])
def test_a_module_transforms_only_if_it_has_features(X, y, module, has_features):
    model = ModuleClassifier(module, epochs=1)
    for one in (model, clone(model).fit(X[:20], y[:20])):
        for method in ("transform", "fit_transform", "get_feature_names_out"):
            assert hasattr(one, method) == has_features


def test_a_modules_features_may_be_a_data_frame(X, y):
    model = ModuleClassifier(with_features, epochs=1).set_output(transform="pandas")
    assert model.fit_transform(X[:20], y[:20]).columns[-1] == "moduleclassifier7"
