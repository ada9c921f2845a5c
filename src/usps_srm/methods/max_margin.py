"""The lecture notes' maximum-margin classifier, on the pixels."""

from usps_srm.methods import Method

METHOD = Method(
    about="a support vector machine",
    estimator="usps_srm.estimators.MaxMarginClassifier",
    grid={"C": [10.0], "gamma": [0.008, 0.012]},
    seeded=False,
    seconds=3,
)
