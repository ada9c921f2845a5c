"""The structure given by preprocessing (section 8.3): f(K(x, sigma), w). The paper: 3.95%."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter

from usps_srm.data.digits import BACKGROUND
from usps_srm.learners import backprop
from usps_srm.learners.base import FeatureModel, Setting, State, Task


def smooth(images: np.ndarray, sigma: float) -> np.ndarray:
    """K(x, sigma): a Gaussian blur, `sigma` in pixels, with background beyond the edge."""
    return gaussian_filter(images, sigma, mode="constant", cval=BACKGROUND, axes=(1, 2))


class SmoothedModel(FeatureModel):
    def __init__(self, network: FeatureModel, sigma: float) -> None:
        self.network, self.sigma = network, sigma
        self.curves, self.diverged = network.curves, network.diverged

    def scores(self, images: np.ndarray) -> np.ndarray:
        return self.network.scores(smooth(images, self.sigma))

    def features(self, images: np.ndarray) -> np.ndarray:
        return self.network.features(smooth(images, self.sigma))

    def state(self) -> State:
        return self.network.state()


def fit(task: Task) -> list[SmoothedModel]:
    sigma = task.setting["sigma"]
    smoothed = replace(task.digits, images=smooth(task.digits.images, sigma))
    networks = backprop.fit(replace(task, digits=smoothed))
    return [SmoothedModel(network, sigma) for network in networks]


def restore(state: State, setting: Setting, device: str) -> SmoothedModel:
    return SmoothedModel(backprop.restore(state, setting, device), setting["sigma"])
