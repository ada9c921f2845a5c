"""The Watson-Nadaraya method (section 10.2): the best constant under the Gaussian kernel."""

import numpy as np

from usps_srm.learners.base import Setting, Task
from usps_srm.learners.kernels import best_constant, gaussian_kernel
from usps_srm.learners.local_constant import LocalConstant


def estimate(distances: np.ndarray, targets: np.ndarray, setting: Setting) -> np.ndarray:
    # A factor common to all points cancels. Taking the nearest point's out prevents 0/0.
    beyond_nearest = np.sqrt(distances**2 - distances.min(axis=1, keepdims=True) ** 2)
    shares = best_constant(targets, gaussian_kernel(beyond_nearest, setting["width"]))
    return np.log(shares + np.finfo(float).tiny)  # shares near 1 stay apart, for rejection


def fit(task: Task) -> list[LocalConstant]:
    return [LocalConstant(task, trial.rows, estimate) for trial in task.trials]
