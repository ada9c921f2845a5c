"""The lecture notes' maximum-margin classifier, on the pixels."""

from typing import Annotated, Literal

from pydantic import Field

from usps_srm.protocol.method import Method
from usps_srm.protocol.settings import LENET, Count, Positive

METHOD = Method(
    about="a support vector machine",
    estimator="usps_srm.estimators.MaxMarginClassifier",
    grid={"C": [10.0], "gamma": [0.008, 0.012]},
    settings={
        "C": Positive,
        "gamma": Positive,
        "kernel": Literal["gaussian", "polynomial"],
        "degree": Annotated[Count, Field(le=10)],
        "sigma": LENET["sigma"],
    },
    seeded=False,
    seconds=3,
)
