"""Beyond 1991: a vote under the two-sided tangent distance. docs/record.md has the reasons."""

from usps_srm.methods import Method

METHOD = Method(
    about="neighbours, moved to fit",
    estimator="usps_srm.estimators.TangentDistanceClassifier",
    family="modern",
    grid={"neighbours": [100], "power": [12.0], "sigma": [0.75]},
    shared=("neighbours", "power"),
    uses_torch=True,
    seeded=False,
    seconds=4,
)
