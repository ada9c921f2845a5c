"""Section 11: local estimation by linear functions, one element of the structure for all points."""

from collections.abc import Sequence

import torch
from torch import Tensor

from usps_srm.estimators import hyperparameters
from usps_srm.estimators.base import Setting
from usps_srm.estimators.local.closed_form import LocalRidge
from usps_srm.estimators.local.neighbourhoods import LocalLinear, Neighbourhoods


class LocalRidgeClassifier(hyperparameters.LocalRidge, LocalLinear):
    """For each point, a weight-decayed linear fit on its nearest training points.

    On a network's features, it is the paper's local learning.

    Parameters
    ----------
    neighbours : int, default=200
        The points in each fit, or all of them if there are fewer. A fit costs its cube.
    decay : float, default=0.03
        The ridge penalty, in units of the features' total variance.
    device : {"cpu", "cuda", "auto"}, default="cpu"
        Where the fits run.

    Examples
    --------
    No one line separates these classes, but a line around each point does.

    >>> from usps_srm.estimators import LocalRidgeClassifier
    >>> X, y = [[0], [1], [2], [3], [4], [5]], ["out", "out", "in", "in", "out", "out"]
    >>> print(LocalRidgeClassifier(neighbours=3).fit(X, y).predict([[0.5], [2.5], [4.5]]))
    ['out' 'in' 'out']
    """

    def _fit_around(self, around: Neighbourhoods, settings: Sequence[Setting]) -> Tensor:
        by_decay = {
            decay: LocalRidge(around.gram, around.targets, decay * self.spread_).predictions()
            for decay in {setting["decay"] for setting in settings}
        }
        return torch.stack([by_decay[s["decay"]][:, s["neighbours"] - 1] for s in settings])
