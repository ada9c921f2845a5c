"""K nearest neighbours (section 10.1): the best constant under the rectangular kernel."""

import numpy as np

from usps_srm.learners.base import Setting, Task
from usps_srm.learners.kernels import best_constant, rectangular_kernel
from usps_srm.learners.local_constant import LocalConstant


def vote(distances: np.ndarray, targets: np.ndarray, setting: Setting) -> np.ndarray:
    k = setting["neighbours"]
    width = np.partition(distances, k - 1, axis=1)[:, [k - 1]]
    shares = best_constant(targets, rectangular_kernel(distances, width))
    # Less than one vote: it gives a tie to the nearer class, and grades digits for rejection.
    nearest = [distances[:, member > 0].min(axis=1, initial=np.inf) for member in targets.T]
    return shares + 1 / (1 + np.stack(nearest, axis=1)) / (2 * len(targets))


def fit(task: Task) -> list[LocalConstant]:
    return [LocalConstant(task, trial.rows, vote) for trial in task.trials]
