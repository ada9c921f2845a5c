"""Local estimation (section 11), with the structure's elements weighed anew for each digit."""

from typing import get_args

from usps_srm.estimators.hyperparameters import Criterion
from usps_srm.methods import Method

METHOD = Method(
    about="local fits weighed anew for each digit",
    estimator="usps_srm.estimators.PointwiseRidgeClassifier",
    bases=("backprop",),
    grid={"neighbours": [200], "decay": [0.03], "criterion": list(get_args(Criterion))},
    shared=("criterion",),
    uses_torch=True,
    seconds=8,
)
