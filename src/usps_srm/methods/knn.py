"""K nearest neighbours (section 10.1), on the pixels."""

from usps_srm.methods import Method

METHOD = Method(
    about="nearest neighbours' vote",
    estimator="usps_srm.estimators.KnnClassifier",
    grid={"neighbours": [7, 5, 3, 1]},
    shared=("neighbours",),
    seeded=False,
    seconds=1,
)
