"""Local estimation (section 11), with the structure's elements weighed anew for each digit."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from usps_srm.protocol.method import Method
from usps_srm.protocol.settings import Count, Positive

Criterion = Literal["bound", "scaled_bound", "leave_one_out", "weighted_leave_one_out"]

METHOD = Method(
    about="local fits weighed anew for each digit",
    estimator="usps_srm.estimators.PointwiseRidgeClassifier",
    base="backprop",
    grid={"neighbours": [200], "decay": [0.03], "criterion": list(get_args(Criterion))},
    settings={
        "neighbours": Annotated[Count, Field(ge=2, le=2000)],  # one must be left out
        "decay": Positive,
        "criterion": Criterion,
    },
    shared=("criterion",),
    uses_torch=True,
    seconds=8,
)
