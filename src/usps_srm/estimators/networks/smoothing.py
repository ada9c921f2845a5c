"""The structure given by preprocessing (section 8.3): f(K(x, sigma), w)."""

import numpy as np
from scipy.ndimage import gaussian_filter

from usps_srm.data.digits import BACKGROUND


def smooth(images: np.ndarray, sigma: float) -> np.ndarray:
    """K(x, sigma): a Gaussian blur, `sigma` in pixels, with background beyond the edge."""
    return gaussian_filter(images, sigma, mode="constant", cval=BACKGROUND, axes=(1, 2))
