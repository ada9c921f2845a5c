"""Beyond 1991: a vote under the image deformation distance. docs/record.md has the reasons."""

from usps_srm.methods import Method

METHOD = Method(
    about="neighbours, bent to fit",
    estimator="usps_srm.estimators.DeformationClassifier",
    family="modern",
    grid={"neighbours": [200], "power": [12.0], "sigma": [0.6]},
    shared=("neighbours", "power"),
    uses_torch=True,
    seeded=False,
    seconds=9,
)
