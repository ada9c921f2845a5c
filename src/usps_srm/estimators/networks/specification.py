"""The five-layer network with shared weights of section 12 (LeCun et al. 1990), written plainly.

This is what the network is. Training uses `side_by_side`, which is tested against it.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, conv2d, one_hot, pad

from usps_srm.data.digits import BACKGROUND

BORDER = 6
KERNEL = 5
FEATURES = 192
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

    def features(self, images: Tensor) -> Tensor:
        """(digits, 1, 16, 16) -> (digits, 192). The activation, tanh, is our guess."""
        h3_kernels = images.new_zeros(12, 4, KERNEL, KERNEL)  # zero where maps are not connected
        h3_kernels[tuple(zip(*H3_LINKS, strict=True))] = self.h3.kernels

        x = pad(images, (BORDER,) * 4, value=BACKGROUND)  # 1 x 28x28
        h1 = conv2d(x, self.h1.kernels[:, None], self.h1.bias).tanh()  # 4 x 24x24
        h2 = (avg_pool2d(h1, 2) * self.h2.coefficient + self.h2.bias).tanh()  # 4 x 12x12
        h3 = conv2d(h2, h3_kernels, self.h3.bias).tanh()  # 12 x 8x8
        h4 = (avg_pool2d(h3, 2) * self.h4.coefficient + self.h4.bias).tanh()  # 12 x 4x4
        return h4.flatten(1)

    def forward(self, images: Tensor) -> Tensor:
        """(digits, 1, 16, 16) -> (digits, classes)."""
        sums = self.features(images) @ self.output_weights.T + self.output_bias.T
        return 1.7159 * torch.tanh(2 / 3 * sums)  # reaches the targets, +/-1, unsaturated


def squared_error(outputs: Tensor, labels: Tensor) -> Tensor:
    """Each digit's loss against targets of +1 for its class and -1 for the others."""
    targets = 2 * one_hot(labels, outputs.shape[-1]) - 1
    return (outputs - targets).square().sum(dim=-1)


def _layer(**shapes: tuple[int, ...]) -> nn.ParameterDict:
    return nn.ParameterDict([(name, nn.Parameter(torch.zeros(s))) for name, s in shapes.items()])
