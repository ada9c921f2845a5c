import numpy as np
import pytest
import torch
from scipy.optimize import minimize_scalar
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from usps_srm.data.dataset import load_files
from usps_srm.learners import knn, local_srm, local_srm_pointwise, nadaraya_watson
from usps_srm.learners.base import FeatureModel, Task, Trial
from usps_srm.learners.kernels import (
    best_constant,
    gaussian_kernel,
    local_empirical_risk,
    rectangular_kernel,
)
from usps_srm.learners.local_ridge import LocalRidge
from usps_srm.theory.bounds import c0

TRAIN, QUERIES = np.arange(340), np.arange(340, 500)


class Projection(FeatureModel):
    """Features with no ties in distance."""

    matrix = np.random.default_rng(0).normal(size=(256, 30)).astype(np.float32) / 16

    def features(self, images):
        return images.reshape(len(images), -1) @ self.matrix

    scores = features


def fit(learner, digits, **setting):
    return learner.fit(Task(digits, [Trial(TRAIN, 0, base=Projection())], setting))[0]


def neighbourhoods(digits, queries, k):
    """Each query's features, with those and the targets of its k neighbours."""
    features = Projection().features(digits.images).astype(float)
    targets = 2 * np.eye(10)[digits.labels] - 1
    nearest = NearestNeighbors(n_neighbors=k).fit(features[TRAIN]).kneighbors(features[queries])[1]
    return [(features[[q]], features[r], targets[r]) for q, r in zip(queries, nearest, strict=True)]


def hat_trace(x, decay):
    eigenvalues = np.linalg.svd(x - x.mean(axis=0), compute_uv=False) ** 2
    return 1 + np.sum(eigenvalues / (eigenvalues + decay))


def test_local_fits_equal_scikit_learns_ridge_for_every_setting(digits):
    settings = [{"neighbours": k, "decay": d} for k in (1, 12, 90) for d in (0.1, 5)]
    model = fit(local_srm, digits, **settings[0])
    for setting, ours in zip(settings, model.sweep(digits.images[QUERIES], settings), strict=True):
        ridge = Ridge(alpha=setting["decay"] * model.spread)
        expected = [
            ridge.fit(x, y).predict(x0)[0]
            for x0, x, y in neighbourhoods(digits, QUERIES[::4], setting["neighbours"])
        ]
        np.testing.assert_allclose(ours[::4], expected, atol=2e-3)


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


@pytest.mark.parametrize("criterion", local_srm_pointwise.CRITERIA)
def test_each_criterion_equals_its_definition_by_brute_force(digits, criterion):
    model = fit(local_srm_pointwise, digits, neighbours=24, decay=0.1, criterion=criterion)
    sizes = [int(24 * share) for share in local_srm_pointwise.SIZES]

    def risk(x, y, decay):
        if criterion.endswith("bound"):
            error = np.mean(Ridge(decay).fit(x, y).predict(x).argmax(axis=1) != y.argmax(axis=1))
            return error + (1 if criterion == "bound" else 0.05) * c0(hat_trace(x, decay), len(x))
        refits = [Ridge(decay).fit(np.delete(x, i, 0), np.delete(y, i, 0)) for i in range(sizes[0])]
        return np.mean([np.sum((y[i] - r.predict(x[[i]])) ** 2) for i, r in enumerate(refits)])

    # Where all neighbours have one class, all elements agree and any criterion would pass.
    around = zip(QUERIES, neighbourhoods(digits, QUERIES, 24), strict=True)
    mixed = [(query, x0, x, y) for query, (x0, x, y) in around if y[: sizes[0]].std(axis=0).any()]
    assert len(mixed) >= 10
    for query, x0, x, y in mixed[:10]:
        decays = 0.1 * model.spread * np.array(local_srm_pointwise.DECAYS)
        elements = [(x[:k], y[:k], decay) for k in sizes for decay in decays]
        risks = np.array([risk(*element) for element in elements])
        weights = risks == risks.min()
        if criterion.startswith("weighted"):
            weights = np.exp(-2 * risks / risks.min())
        predictions = [Ridge(decay).fit(x, y).predict(x0)[0] for x, y, decay in elements]
        expected = np.average(predictions, axis=0, weights=weights)
        np.testing.assert_allclose(model.scores(digits.images[[query]])[0], expected, atol=2e-3)


@pytest.mark.parametrize("criterion", local_srm_pointwise.CRITERIA)
@pytest.mark.parametrize("neighbours", [2, 3, 40])
def test_every_criterion_classifies_even_from_the_smallest_neighbourhood(
    digits, criterion, neighbours
):
    model = fit(local_srm_pointwise, digits, neighbours=neighbours, decay=0.1, criterion=criterion)
    scores = model.scores(digits.images[QUERIES])
    np.testing.assert_allclose(scores.sum(axis=1), -8, atol=1e-2)  # as each row of targets does
    assert np.mean(scores.argmax(axis=1) != digits.labels[QUERIES]) < 0.2


def test_the_kernels_are_the_papers():
    assert rectangular_kernel([1, 2, 3], 2).tolist() == [1, 1, 0]
    assert gaussian_kernel([0, 2], 2).tolist() == pytest.approx([1, np.exp(-1)])


@pytest.mark.parametrize("kernel", [rectangular_kernel, gaussian_kernel])
def test_the_best_constant_minimises_the_local_risk(kernel):
    rng = np.random.default_rng(0)
    y, weights = rng.normal(size=50), kernel(rng.uniform(0, 3, 50), 1.5)
    found = minimize_scalar(lambda c: local_empirical_risk((y - c) ** 2, weights)).x
    assert best_constant(y[:, None], weights[None]).item() == pytest.approx(found, abs=1e-6)


def test_constant_fits_equal_scikit_learns_neighbours(digits):
    pixels = digits.images.reshape(len(digits), -1).astype(float)

    def shares(**options):
        reference = KNeighborsClassifier(**options).fit(pixels[TRAIN], digits.labels[TRAIN])
        return reference.predict_proba(pixels[QUERIES])

    votes = fit(knn, digits, neighbours=5).scores(digits.images[QUERIES])
    np.testing.assert_allclose(votes, shares(n_neighbors=5), atol=1 / len(TRAIN))
    estimate = np.exp(fit(nadaraya_watson, digits, width=3).scores(digits.images[QUERIES]))
    gaussian = shares(n_neighbors=len(TRAIN), weights=lambda d: np.exp(-(d**2) / 9))
    np.testing.assert_allclose(estimate, gaussian, atol=1e-9)


def test_a_vanishing_width_gives_the_nearest_neighbour(digits):
    narrow = fit(nadaraya_watson, digits, width=1e-3).scores(digits.images[QUERIES])
    nearest = fit(knn, digits, neighbours=1).scores(digits.images[QUERIES])
    np.testing.assert_array_equal(narrow.argmax(axis=1), nearest.argmax(axis=1))


def test_one_nearest_neighbour_makes_the_known_113_errors_on_usps(usps_folder):
    data = load_files(usps_folder / "zip.train.gz", usps_folder / "zip.test.gz", None)
    (model,) = knn.fit(Task(data.train, [Trial(np.arange(7291), 0)], {"neighbours": 1}))
    assert np.sum(model.scores(data.test.images).argmax(axis=1) != data.test.labels) == 113
