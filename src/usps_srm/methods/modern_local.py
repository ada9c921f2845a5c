"""Beyond 1991: `local_srm` in the modern network's features."""

from usps_srm.methods import Method

METHOD = Method(
    about="local fits on modern features",
    estimator="usps_srm.estimators.LocalRidgeClassifier",
    family="modern",
    bases=("modern_cnn",),
    grid={"neighbours": [200, 100, 50], "decay": [1.0, 0.3, 0.1]},
    shared=("neighbours", "decay"),
    uses_torch=True,
    seconds=3,
)
