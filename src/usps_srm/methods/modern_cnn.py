"""Beyond 1991: a batch-normalised network on distorted digits."""

from usps_srm.methods import Method

METHOD = Method(
    about="a network of today",
    estimator="usps_srm.estimators.ModernCnnClassifier",
    family="modern",
    grid={"learning_rate": [0.02], "channels": [32], "distortion": [1.4]},
    is_network=True,
    uses_torch=True,
    together=1,
    seconds=150,
)
