import numpy as np
import pytest


@pytest.fixture
def sample():
    """(12, 256) pixels from 0 to 255 with a blank border, and labels 0, 1, 2."""
    images = np.zeros((12, 16, 16), np.uint8)
    images[:, 1:-1, 1:-1] = np.random.default_rng(0).integers(0, 256, (12, 14, 14))
    return images.reshape(12, 256), np.arange(12) % 3
