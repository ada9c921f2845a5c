"""The lecture notes' maximum-margin classifier, on the pixels."""

from usps_srm.planning.method import Method
from usps_srm.planning.settings import Positive

METHOD = Method(
    about="a support vector machine",
    estimator="usps_srm.estimators.MaxMarginClassifier",
    grid={"C": [10.0], "gamma": [0.008, 0.012]},
    settings={"C": Positive, "gamma": Positive},
    seeded=False,
    seconds=3,
)
