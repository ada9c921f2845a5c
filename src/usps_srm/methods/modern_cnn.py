"""Beyond 1991: a batch-normalised network on distorted digits."""

from typing import Annotated

from pydantic import Field

from usps_srm.protocol.method import Method
from usps_srm.protocol.settings import Count, NotNegative, Positive

METHOD = Method(
    about="a network of today",
    estimator="usps_srm.estimators.ModernCnnClassifier",
    family="modern",
    grid={"learning_rate": [0.02], "channels": [32], "distortion": [1.4]},
    settings={
        "learning_rate": Positive,
        "channels": Annotated[Count, Field(le=256)],
        "distortion": Annotated[NotNegative, Field(le=4)],
    },
    is_network=True,
    uses_torch=True,
    together=1,
    seconds=150,
)
