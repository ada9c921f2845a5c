import pytest
from sklearn.datasets import load_digits

from usps_srm.data.pixels import to_images


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.fixture(scope="session")
def X():
    """500 of scikit-learn's digits, as rows of 256 pixels in [-1, 1]."""
    return read_only(to_images(load_digits().images[:500], (0, 16)).reshape(500, 256))


@pytest.fixture(scope="session")
def y():
    return read_only(load_digits().target[:500])
