"""Local estimation by linear functions (section 11). The paper: 3.3%.

The structure is the grid of neighbourhood sizes and weight decays. One element serves all digits.
"""

import torch
from torch import Tensor

from usps_srm.learners.base import Setting
from usps_srm.learners.local_ridge import LocalRidge
from usps_srm.learners.neighbourhoods import FeatureNeighbours, Neighbourhoods


class LocalLinear(FeatureNeighbours):
    def predict(self, around: Neighbourhoods, settings: list[Setting]) -> Tensor:
        by_decay = {
            decay: LocalRidge(around.gram, around.targets, decay * self.spread).predictions()
            for decay in {setting["decay"] for setting in settings}
        }
        return torch.stack([by_decay[s["decay"]][:, s["neighbours"] - 1] for s in settings])


fit = LocalLinear.fit
