"""tanh(a), as 2 sigmoid(2a) - 1. On AMD processors torch's own takes a third of a training step.

Both functions take 2a, since doubling a layer's weights costs less than doubling its units.
"""

import torch
from torch import Tensor

# Torch would make a tensor of a Python number at each use. These suit any dtype and device.
TWO, MINUS_ONE = torch.tensor(2.0), torch.tensor(-1.0)


def tanh(doubled_sums: Tensor) -> Tensor:
    return torch.add(MINUS_ONE, doubled_sums.sigmoid(), alpha=2)


def doubled_mean_tanh(doubled_sums: Tensor) -> Tensor:
    """Over the four units along axis 2, with no pass spent on making each unit's own tanh."""
    return doubled_sums.sigmoid().sum(dim=2).sub_(TWO)
