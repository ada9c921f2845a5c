import numpy as np
import pytest
from sklearn.datasets import load_digits

from usps_srm.data.digits import Digits
from usps_srm.data.pixels import to_images


@pytest.fixture(scope="session")
def digits():
    bundle = load_digits()
    images = to_images(bundle.images[:500], (0, 16))
    return Digits(images, bundle.target[:500].astype(np.int64), tuple("0123456789"))
