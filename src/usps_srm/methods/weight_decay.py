"""The structure given by the learning procedure (section 8.2): E + gamma |w|^2."""

from usps_srm.methods import lenet

METHOD = lenet(
    about="a penalty on large weights",
    grid={"gamma": [1e-2, 1e-3, 1e-4]},
)
