"""The control for `double_backprop_continued`: plain training, continued for as long."""

from usps_srm.methods import lenet

METHOD = lenet(
    about="the trained network, trained on",
    family="theory",
    bases=("backprop",),
    takes="weights",
    grid={},
)
