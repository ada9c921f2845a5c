"""Local estimation (section 11) in the network's features. The grid is the structure."""

from usps_srm.methods import Method

METHOD = Method(
    about="a linear fit around each digit",
    estimator="usps_srm.estimators.LocalRidgeClassifier",
    family="paper",
    paper_pct=3.3,
    bases=("backprop",),
    grid={"neighbours": [300, 200, 100], "decay": [0.1, 0.03, 0.01]},
    shared=("neighbours", "decay"),
    uses_torch=True,
    seconds=4,
)
