import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import RadiusNeighborsRegressor

from usps_srm.estimators import LocalRegressor

RNG = np.random.default_rng(0)
X, QUERIES = RNG.uniform(-1, 1, (200, 2)), RNG.uniform(-1, 1, (15, 2))
Y = np.sin(3 * X[:, 0]) + X[:, 1] ** 2


def test_a_constant_in_the_rectangular_kernel_is_the_mean_within_the_radius():
    ours = LocalRegressor(width=0.4, kernel="rectangular").fit(X, Y).predict(QUERIES)
    np.testing.assert_allclose(ours, RadiusNeighborsRegressor(0.4).fit(X, Y).predict(QUERIES))


@pytest.mark.parametrize("degree", [0, 1])
@pytest.mark.parametrize("kernel", ["gaussian", "rectangular"])
def test_each_fit_is_weighted_least_squares(kernel, degree):
    ours = LocalRegressor(0.5, kernel, degree).fit(X, Y).predict(QUERIES)
    for query, found in zip(QUERIES, ours, strict=True):
        squares = np.square(X - query).sum(axis=1) / 0.25
        weights = np.exp(-squares) if kernel == "gaussian" else 1.0 * (squares <= 1)
        plane = LinearRegression().fit(X * degree, Y, sample_weight=weights)
        assert found == pytest.approx(plane.predict([query * degree])[0])


@pytest.mark.parametrize("degree", [0, 1])
@pytest.mark.parametrize("kernel", ["gaussian", "rectangular"])
def test_far_from_all_points_the_nearest_one_answers(kernel, degree):
    model = LocalRegressor(0.1, kernel, degree).fit([[0], [1]], [5, 7])
    np.testing.assert_allclose(model.predict([[-1000], [1000]]), [5, 7])


def test_a_line_is_recovered_despite_a_repeated_feature_and_a_large_offset():
    x = 1e6 + np.linspace(0, 1, 30)
    model = LocalRegressor(width=0.05, degree=1).fit(np.column_stack([x, x]), 2 * (x - 1e6))
    np.testing.assert_allclose(model.predict([[1e6 + 0.3] * 2, [1e6 + 1.2] * 2]), [0.6, 2.4], 1e-6)
