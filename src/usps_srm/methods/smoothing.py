"""The structure given by preprocessing (section 8.3): a Gaussian blur of width sigma."""

from usps_srm.methods import lenet

METHOD = lenet(
    about="blurring the images",
    paper_pct=3.95,
    grid={"sigma": [1.0, 0.75, 0.5]},
)
