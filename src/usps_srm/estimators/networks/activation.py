"""tanh(a), as 2 sigmoid(2a) - 1. On AMD processors torch's own takes three times as long."""

import torch
from torch import Tensor

# Torch would make a tensor of a Python number at each use. This suits any dtype and device.
MINUS_ONE = torch.tensor(-1.0, device="cpu")


def tanh(doubled_sums: Tensor) -> Tensor:
    """Overwrites 2a. It takes that, since doubling a layer's weights costs less than its units."""
    sigmoid = doubled_sums.sigmoid_()
    return torch.add(MINUS_ONE, sigmoid, alpha=2, out=None if sigmoid.requires_grad else sigmoid)


def tanh_slope(units: Tensor) -> Tensor:
    """tanh'(a) = 1 - tanh(a)^2."""
    return units.new_ones(()).addcmul(units, units, value=-1)  # CUDA refuses a 1 from the CPU here
