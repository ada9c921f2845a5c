"""tanh(a), as 2 sigmoid(2a) - 1. On AMD processors torch's own takes three times as long."""

import torch
from torch import Tensor


def tanh(doubled_sums: Tensor) -> Tensor:
    """Overwrites 2a. It takes that, since doubling a layer's weights costs less than its units."""
    sigmoid = doubled_sums.sigmoid_()
    out = None if sigmoid.requires_grad else sigmoid  # autograd would need the sigmoid again
    return torch.add(sigmoid.new_full((), -1), sigmoid, alpha=2, out=out)


def tanh_slope(units: Tensor) -> Tensor:
    """tanh'(a) = 1 - tanh(a)^2."""
    return torch.addcmul(units.new_ones(()), units, units, value=-1)
