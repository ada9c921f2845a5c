"""The Watson-Nadaraya method (section 10.2), on the pixels."""

from usps_srm.methods import Method

METHOD = Method(
    about="a distance-weighted vote",
    estimator="usps_srm.estimators.NadarayaWatsonClassifier",
    grid={"width": [3.0, 2.0, 1.0]},
    shared=("width",),
    seeded=False,
    seconds=1,
)
