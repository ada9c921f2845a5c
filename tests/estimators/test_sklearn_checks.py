"""scikit-learn's own checks. None is expected to fail."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks
from torch import nn

from usps_srm import estimators

pytestmark = pytest.mark.filterwarnings(
    "ignore:Pixels run from", "ignore::sklearn.exceptions.ConvergenceWarning"
)


class AnyWidth:
    """The checks bring rows of 1 to 10 features. This draws each as an image, once it is checked.

    Only the refusal of another width is replaced, so the checks meet our own `fit` and `predict`.
    """

    def _as_rows(self, X):
        return X

    def _appearance_of(self, X, labels):
        return None

    def _images(self, X):
        blocks = np.random.default_rng(0).normal(size=(X.shape[1], 4, 4))
        patterns = np.kron(blocks, np.ones((4, 4))).reshape(-1, 256)
        return super()._images(np.tanh(X @ patterns / 2).astype(np.float32))


class AnyWidthLeNet(AnyWidth, estimators.LeNetClassifier):
    pass


class AnyWidthCnn(AnyWidth, estimators.ModernCnnClassifier):
    pass


class AnyWidthModule(AnyWidth, estimators.ModuleClassifier):
    pass


class AnyWidthTangents(AnyWidth, estimators.TangentDistanceClassifier):
    pass


class AnyWidthDeformation(AnyWidth, estimators.DeformationClassifier):
    pass


class Mlp(nn.Sequential):
    def __init__(self, classes):
        super().__init__(nn.Flatten(), nn.Linear(256, 8), nn.Tanh(), nn.Linear(8, classes))

    def features(self, images):
        return self[2](self[1](self[0](images)))


ON_FEATURES = [
    estimators.KnnClassifier(),
    estimators.NadarayaWatsonClassifier(),
    estimators.LocalRegressor(),
    estimators.LocalRegressor(kernel="rectangular", degree=1),
    estimators.MaxMarginClassifier(),
    estimators.LocalRidgeClassifier(neighbours=20),  # a fit costs the cube
    estimators.PointwiseRidgeClassifier(neighbours=20),
    estimators.CommitteeClassifier([("knn", estimators.KnnClassifier()), ("bayes", GaussianNB())]),
]
ON_IMAGES = [
    AnyWidthLeNet(epochs=1),
    AnyWidthCnn(epochs=1, channels=4, distortion=0.2),
    AnyWidthModule(Mlp, epochs=1),
    AnyWidthTangents(neighbours=3),
    AnyWidthDeformation(neighbours=3),
]


@parametrize_with_checks(ON_FEATURES)
def test_estimators_on_features(estimator, check):
    check(estimator)


@pytest.mark.slow
@parametrize_with_checks(ON_IMAGES)
def test_estimators_on_images(estimator, check):
    must_learn = check.func.__name__ in ("check_classifiers_train", "check_classifiers_classes")
    if must_learn and hasattr(estimator, "epochs"):
        estimator = clone(estimator).set_params(epochs=6)
    check(estimator)


@pytest.mark.parametrize("estimator", ON_FEATURES + ON_IMAGES, ids=lambda e: type(e).__name__)
def test_column_names_are_checked_as_in_scikit_learns_own_estimators(estimator):
    estimator_checks.check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_every_public_estimator_is_checked():
    checked = ON_FEATURES + ON_IMAGES
    for name in estimators.__all__:
        assert any(isinstance(estimator, getattr(estimators, name)) for estimator in checked), name
