"""The five-layer network with shared weights of section 12 (LeCun et al. 1990), written plainly.

This is what the network is. Training uses `side_by_side`, which is tested against it.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, conv2d, pad

from usps_srm.data.digits import BACKGROUND

BORDER = 6
KERNEL = 5
FEATURES = 192
HEIGHT, STEEPNESS = 1.7159, 2 / 3  # of the output units' activation
# The maps of H2 that each map of H3 reads. We know this table second-hand.
H3_CONNECTIONS = [
    (0,), (0, 1), (0, 1), (1,), (0, 1), (0, 1),
    (2,), (2, 3), (2, 3), (3,), (2, 3), (2, 3),
]  # fmt: skip
H3_LINKS = [(m, source) for m, sources in enumerate(H3_CONNECTIONS) for source in sources]


class LeNet(nn.Module):
    """2578 parameters for ten classes. They are all zero until weights are loaded."""

    def __init__(self, classes: int = 10) -> None:
        super().__init__()
        self.h1 = _layer(kernels=(4, KERNEL, KERNEL), bias=(4,))  # 104
        self.h2 = _layer(coefficient=(4, 1, 1), bias=(4, 1, 1))  # 8
        self.h3 = _layer(kernels=(len(H3_LINKS), KERNEL, KERNEL), bias=(12,))  # 512
        self.h4 = _layer(coefficient=(12, 1, 1), bias=(12, 1, 1))  # 24
        self.output_weights = nn.Parameter(torch.zeros(classes, FEATURES))
        self.output_bias = nn.Parameter(torch.zeros(classes, 1))  # 1930 with the weights

    def layers(self) -> list[Callable[[Tensor], Tensor]]:
        """Each gives its units' weighted sums, from the 1 x 28x28 input or the layer below."""
        h1, h2, h3, h4 = self.h1, self.h2, self.h3, self.h4
        h3_kernels = h3.kernels.new_zeros(12, 4, KERNEL, KERNEL)  # zero where maps are not linked
        h3_kernels[tuple(zip(*H3_LINKS, strict=True))] = h3.kernels
        return [
            lambda x: conv2d(x, h1.kernels[:, None], h1.bias),  # 4 x 24x24
            lambda x: avg_pool2d(x, 2) * h2.coefficient + h2.bias,  # 4 x 12x12
            lambda x: conv2d(x, h3_kernels, h3.bias),  # 12 x 8x8
            lambda x: avg_pool2d(x, 2) * h4.coefficient + h4.bias,  # 12 x 4x4
            lambda x: x.flatten(1) @ self.output_weights.T + self.output_bias.T,  # classes
        ]

    def features(self, images: Tensor) -> Tensor:
        """(digits, 1, 16, 16) -> (digits, 192). The activation, tanh, is our guess."""
        x = bordered(images)
        for layer in self.layers()[:-1]:
            x = layer(x).tanh()
        return x.flatten(1)

    def forward(self, images: Tensor) -> Tensor:
        """(digits, 1, 16, 16) -> (digits, classes)."""
        return squash(self.layers()[-1](self.features(images)))


def bordered(images: Tensor) -> Tensor:
    return pad(images, (BORDER,) * 4, value=BACKGROUND)


def squash(sums: Tensor) -> Tensor:
    """The output units' activation. It reaches the targets, +/-1, unsaturated."""
    return HEIGHT * torch.tanh(STEEPNESS * sums)


def squared_error(outputs: Tensor, labels: Tensor) -> Tensor:
    """Each digit's loss against targets of +1 for its class and -1 for the others."""
    classes = torch.arange(outputs.shape[-1], device=labels.device)
    targets = torch.where(labels[..., None] == classes, 1.0, -1.0)
    return (outputs - targets).square().sum(dim=-1)


def _layer(**shapes: tuple[int, ...]) -> Any:  # mypy cannot know its attributes
    return nn.ParameterDict([(name, nn.Parameter(torch.zeros(s))) for name, s in shapes.items()])
