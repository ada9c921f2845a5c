import numpy as np
import pytest
import torch
from scipy.optimize import minimize_scalar
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from usps_srm.estimators import (
    KnnClassifier,
    LocalRidgeClassifier,
    NadarayaWatsonClassifier,
    PointwiseRidgeClassifier,
)
from usps_srm.estimators.local.closed_form import LocalRidge
from usps_srm.estimators.local.kernels import (
    best_constant,
    gaussian_kernel,
    local_empirical_risk,
    rectangular_kernel,
)
from usps_srm.estimators.local.pointwise import CRITERIA
from usps_srm.theory.bounds import c0

TRAIN, QUERIES = np.arange(340), np.arange(340, 500)


@pytest.fixture(scope="module")
def features(X):
    """With no ties in distance."""
    return X @ np.random.default_rng(0).normal(size=(256, 30)).astype(np.float32) / 16


def neighbourhoods(features, labels, queries, k):
    """Each query's features, with those and the targets of its k neighbours."""
    features, targets = features.astype(float), 2 * np.eye(10)[labels] - 1
    nearest = NearestNeighbors(n_neighbors=k).fit(features[TRAIN]).kneighbors(features[queries])[1]
    return [(features[[q]], features[r], targets[r]) for q, r in zip(queries, nearest, strict=True)]


def total_variance(features):
    return np.trace(np.cov(features[TRAIN].T, bias=True))


def least_squares(x, y, decay):
    """Ridge regression with a free bias, as a function. scikit-learn's is slow to call so often."""
    centred = x - x.mean(axis=0)
    slopes = np.linalg.solve(centred.T @ centred + decay * np.eye(x.shape[1]), centred.T @ y)
    return lambda points: (points - x.mean(axis=0)) @ slopes + y.mean(axis=0)


def hat_trace(x, decay):
    eigenvalues = np.linalg.svd(x - x.mean(axis=0), compute_uv=False) ** 2
    return 1 + np.sum(eigenvalues / (eigenvalues + decay))


def test_local_fits_equal_scikit_learns_ridge_for_every_setting(features, y):
    settings = [{"neighbours": k, "decay": d} for k in (1, 12, 90) for d in (0.1, 5)]
    model = LocalRidgeClassifier().fit(features[TRAIN], y[TRAIN])
    for setting, ours in zip(settings, model._sweep(features[QUERIES], settings), strict=True):
        ridge = Ridge(alpha=setting["decay"] * total_variance(features))
        expected = [
            ridge.fit(x, targets).predict(x0)[0]
            for x0, x, targets in neighbourhoods(features, y, QUERIES[::4], setting["neighbours"])
        ]
        np.testing.assert_allclose(ours[::4], expected, atol=2e-3)


def test_with_more_neighbours_than_points_the_local_fit_is_the_global_one(features, y):
    x, targets = features[TRAIN], 2 * np.eye(10)[y[TRAIN]] - 1
    model = LocalRidgeClassifier(neighbours=1000, decay=1).fit(x, y[TRAIN])
    expected = Ridge(total_variance(features)).fit(x, targets).predict(features[-9:])
    np.testing.assert_allclose(model.decision_function(features[-9:]), expected, atol=2e-3)


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        (KnnClassifier(), [{"neighbours": 7}, {"neighbours": 2}]),
        (NadarayaWatsonClassifier(), [{"width": 3}, {"width": 0.5}]),
        (LocalRidgeClassifier(), [{"neighbours": 9, "decay": 1}, {"neighbours": 30, "decay": 0.1}]),
        (
            PointwiseRidgeClassifier(),
            [
                {"neighbours": 12, "decay": 1, "criterion": "bound"},
                {"neighbours": 30, "decay": 0.1, "criterion": "weighted_leave_one_out"},
            ],
        ),
    ],
)
def test_a_sweep_equals_a_fit_for_each_setting(features, y, model, settings):
    def fitted(**setting):
        return clone(model).set_params(**setting).fit(features[TRAIN], y[TRAIN])

    expected = [fitted(**setting).decision_function(features[QUERIES]) for setting in settings]
    np.testing.assert_allclose(fitted()._sweep(features[QUERIES], settings), expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_residuals_leave_one_out_and_capacity_equal_refitting(seed):
    rng = np.random.default_rng(seed)
    x, y, decay = rng.normal(size=(14, 6)), rng.normal(size=(14, 3)), 10 ** rng.uniform(-1, 1)
    ridge = LocalRidge(torch.tensor(x @ x.T)[None], torch.tensor(y)[None], decay)
    for k, ours in zip((4, 14), ridge.fits([4, 14]), strict=True):
        whole = Ridge(decay).fit(x[:k], y[:k])
        left_out = [
            y[i]
            - Ridge(decay).fit(np.delete(x[:k], i, 0), np.delete(y[:k], i, 0)).predict(x[[i]])[0]
            for i in range(k)
        ]
        np.testing.assert_allclose(ours.prediction[0], whole.intercept_)
        np.testing.assert_allclose(ours.residuals[0], y[:k] - whole.predict(x[:k]))
        np.testing.assert_allclose(ours.left_out_residuals[0], left_out)
        assert ours.capacity.item() == pytest.approx(hat_trace(x[:k], decay))


def test_a_singular_fit_gives_nan_and_not_a_silent_answer():
    ridge = LocalRidge(torch.ones(1, 3, 3), torch.ones(1, 3, 2), decay=1e-30)
    assert ridge.predictions().isnan().all()


@pytest.mark.parametrize("criterion", CRITERIA)
def test_each_criterion_equals_its_definition_by_brute_force(features, y, criterion):
    model = PointwiseRidgeClassifier(24, 0.1, criterion).fit(features[TRAIN], y[TRAIN])
    sizes, decays = (6, 12, 24), 0.1 * total_variance(features) * np.array([1 / 2, 2, 32])

    def risk(x, t, decay):
        if criterion.endswith("bound"):
            error = np.mean(least_squares(x, t, decay)(x).argmax(axis=1) != t.argmax(axis=1))
            h = t.shape[1] * hat_trace(x, decay)
            return error + (1 if criterion == "bound" else 0.05) * c0(h, len(x))
        refits = [least_squares(np.delete(x, i, 0), np.delete(t, i, 0), decay) for i in range(6)]
        return np.mean([np.sum((t[i] - refit(x[i])) ** 2) for i, refit in enumerate(refits)])

    # Where all neighbours have one class, all elements agree and any criterion would pass.
    around = zip(QUERIES, neighbourhoods(features, y, QUERIES, 24), strict=True)
    mixed = [(query, x0, x, t) for query, (x0, x, t) in around if t[:6].std(axis=0).any()]
    assert len(mixed) >= 10
    for query, x0, x, t in mixed[:10]:
        elements = [(x[:k], t[:k], decay) for k in sizes for decay in decays]
        risks = np.array([risk(*element) for element in elements])
        weights = risks == risks.min()
        if criterion.startswith("weighted"):
            weights = np.exp(-2 * risks / risks.min())
        predictions = [least_squares(*element)(x0) for element in elements]
        expected = np.average(predictions, axis=0, weights=weights)
        np.testing.assert_allclose(model.decision_function(features[[query]]), expected, atol=2e-3)


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("neighbours", [2, 3, 40])
def test_every_criterion_classifies_even_from_the_smallest_neighbourhood(
    features, y, criterion, neighbours
):
    model = PointwiseRidgeClassifier(neighbours, 0.1, criterion).fit(features[TRAIN], y[TRAIN])
    scores = model.decision_function(features[QUERIES])
    np.testing.assert_allclose(scores.sum(axis=1), -8, atol=1e-2)  # as each row of targets does
    assert np.mean(scores.argmax(axis=1) != y[QUERIES]) < 0.2


def test_the_kernels_are_the_papers():
    assert rectangular_kernel([1, 2, 3], 2).tolist() == [1, 1, 0]
    assert gaussian_kernel([0, 2], 2).tolist() == pytest.approx([1, np.exp(-1)])


@pytest.mark.parametrize("kernel", [rectangular_kernel, gaussian_kernel])
def test_the_best_constant_minimises_the_local_risk(kernel):
    rng = np.random.default_rng(0)
    y, weights = rng.normal(size=50), kernel(rng.uniform(0, 3, 50), 1.5)
    found = minimize_scalar(lambda c: local_empirical_risk((y - c) ** 2, weights)).x
    assert best_constant(y[:, None], weights[None]).item() == pytest.approx(found, abs=1e-6)


def test_constant_fits_equal_scikit_learns_neighbours(X, y):
    def shares(**options):
        reference = KNeighborsClassifier(**options).fit(X[TRAIN].astype(float), y[TRAIN])
        return reference.predict_proba(X[QUERIES].astype(float))

    votes = KnnClassifier(5).fit(X[TRAIN], y[TRAIN]).decision_function(X[QUERIES])
    np.testing.assert_allclose(votes, shares(n_neighbors=5), atol=1 / len(TRAIN))
    logs = NadarayaWatsonClassifier(3).fit(X[TRAIN], y[TRAIN]).decision_function(X[QUERIES])
    gaussian = shares(n_neighbors=len(TRAIN), weights=lambda d: np.exp(-(d**2) / 9))
    np.testing.assert_allclose(np.exp(logs), gaussian, atol=1e-9)


def test_a_tied_vote_goes_to_the_class_with_the_nearer_point():
    model = KnnClassifier(neighbours=2).fit([[0], [1]], ["a", "b"])
    assert model.predict([[0.4], [0.6]]).tolist() == ["a", "b"]


def test_a_vanishing_width_gives_the_nearest_neighbour(X, y):
    narrow = NadarayaWatsonClassifier(width=1e-3).fit(X[TRAIN], y[TRAIN])
    nearest = KnnClassifier(neighbours=1).fit(X[TRAIN], y[TRAIN])
    np.testing.assert_array_equal(narrow.predict(X[QUERIES]), nearest.predict(X[QUERIES]))
