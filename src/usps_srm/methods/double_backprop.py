"""Double backpropagation (section 12): E + strength |dE/dx|^2."""

from usps_srm.methods import lenet

METHOD = lenet(
    about="a penalty on input gradients",
    paper_pct=4.1,
    grid={"strength": [1.0, 0.3]},
    seconds=20,
)
