"""Double backpropagation (section 12), starting from the weights that backpropagation found."""

from usps_srm.methods import lenet

METHOD = lenet(
    about="the trained network, trained on with a penalty on input gradients",
    family="theory",
    bases=("backprop",),
    takes="weights",
    grid={"strength": [1.0, 0.3]},
    seconds=20,
)
