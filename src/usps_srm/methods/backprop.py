"""Empirical risk minimisation (section 4) on the five-layer network."""

from usps_srm.methods import lenet

METHOD = lenet(
    about="the five-layer network",
    paper_pct=5.1,
    grid={},
)
