"""The Watson-Nadaraya method (section 10.2), on the pixels."""

from usps_srm.protocol.method import Method
from usps_srm.protocol.settings import Positive

METHOD = Method(
    about="a distance-weighted vote",
    estimator="usps_srm.estimators.NadarayaWatsonClassifier",
    grid={"width": [3.0, 2.0, 1.0]},
    settings={"width": Positive},
    shared=("width",),
    seeded=False,
    seconds=1,
)
