"""Beyond 1991: the pooled scores of the methods in the config's `committee_members`."""

from usps_srm.methods import Method

METHOD = Method(
    about="unlike methods, pooled",
    estimator="usps_srm.estimators.committee.Pool",
    family="modern",
    grid={},
    takes="scores",
    seconds=0.3,  # its members' fits are reused
)
