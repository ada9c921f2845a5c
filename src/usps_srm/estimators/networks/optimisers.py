"""Update rules. `torch.optim.Optimizer` is not used, as its first use costs a job two seconds."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class GradientDescent:
    """w <- w - rate (dE/dw + shrinkage w), with no momentum."""

    def __init__(self, parameters: Iterable[Tensor], shrinkage: float) -> None:
        self.parameters = [p for p in parameters if p.requires_grad]
        self.shrinkage = shrinkage

    def step(self, objective: Tensor, rate: float) -> None:
        for parameter in self.parameters:
            parameter.grad = None
        objective.backward(inputs=self.parameters)  # lays each gradient out like its parameter
        gradients = [torch.zeros_like(p) if p.grad is None else p.grad for p in self.parameters]
        with torch.no_grad():
            self.update(gradients, rate)

    def update(self, gradients: list[Tensor], rate: float) -> None:
        for parameter, gradient in zip(self.parameters, gradients, strict=True):
            parameter.mul_(1 - rate * self.shrinkage).sub_(gradient, alpha=rate)


class Adam(GradientDescent):
    """AdamW, with betas of 0.9 and 0.99."""

    def __init__(self, parameters: Iterable[Tensor], shrinkage: float) -> None:
        super().__init__(parameters, shrinkage)
        self.means = [torch.zeros_like(p) for p in self.parameters]
        self.squares = [torch.zeros_like(p) for p in self.parameters]
        self.counts = [torch.zeros((), device=p.device) for p in self.parameters]

    def update(self, gradients: list[Tensor], rate: float) -> None:
        adamw(
            self.parameters, gradients, self.means, self.squares, [], self.counts,
            fused=True, amsgrad=False, maximize=False, beta1=0.9, beta2=0.99, eps=1e-8,
            lr=rate, weight_decay=self.shrinkage,
        )  # fmt: skip


OPTIMISERS = {"adam": Adam, "sgd": GradientDescent}
