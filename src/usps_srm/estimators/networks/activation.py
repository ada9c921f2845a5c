"""tanh(a), as 2 sigmoid(2a) - 1. On AMD processors torch's own takes a third of a training step."""

from typing import Any

import torch
from torch import Tensor


class _Tanh(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, sums: Tensor) -> Tensor:
        outputs = (2 * sums).sigmoid_().mul_(2).sub_(1)
        ctx.save_for_backward(outputs)
        return outputs

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        return torch.ops.aten.tanh_backward(gradient, *ctx.saved_tensors)  # times 1 - tanh^2


tanh = _Tanh.apply
