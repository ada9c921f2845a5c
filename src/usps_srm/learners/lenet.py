"""The five-layer network with shared weights of section 12 (LeCun et al. 1990).

layer   units        operation                                    parameters
input   28x28        the 16x16 digit in a border of background
H1      4 x 24x24    5x5 convolution                              104
H2      4 x 12x12    2x2 average, a coefficient and a bias a map  8
H3      12 x 8x8     5x5 convolution, 20 kernels                  512
H4      12 x 4x4     as H2: the 192 features                      24
output  10           fully connected                              1930
                                                                  2578
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from usps_srm.data.digits import BACKGROUND, SIDE
from usps_srm.learners.activation import tanh
from usps_srm.learners.convolution import KERNEL, Convolution

BORDER = 6
H1_CONNECTIONS = [(0,)] * 4
H3_CONNECTIONS = [
    (0,), (0, 1), (0, 1), (1,), (0, 1), (0, 1),
    (2,), (2, 3), (2, 3), (3,), (2, 3), (2, 3),
]  # fmt: skip
FEATURES = 192


class Subsampling(nn.Module):
    """(networks, maps, 2x2, units, digits) -> (networks, maps, units, digits)."""

    def __init__(self, networks: int, maps: int) -> None:
        super().__init__()
        self.coefficient = nn.Parameter(torch.ones(networks, maps, 1, 1))
        self.bias = nn.Parameter(torch.zeros(networks, maps, 1, 1))

    def forward(self, maps: Tensor) -> Tensor:
        return torch.addcmul(self.bias, self.coefficient / 4, maps.sum(dim=2))


class LeNets(nn.Module):
    """One independent network for each seed. The first axis of every tensor is the network."""

    def __init__(self, classes: int, seeds: Sequence[int]) -> None:
        super().__init__()
        networks = len(seeds)
        pixels = torch.arange(SIDE**2).view(SIDE, SIDE)
        bordered = nn.functional.pad(pixels, (BORDER,) * 4, value=SIDE**2)
        self.h1 = Convolution(networks, bordered, H1_CONNECTIONS)
        self.h2 = Subsampling(networks, maps=4)
        self.h3 = Convolution(networks, self.h1.layout, H3_CONNECTIONS, blocks=2)
        self.h4 = Subsampling(networks, maps=12)
        self.output_weights = nn.Parameter(torch.zeros(networks, classes, FEATURES))
        self.output_bias = nn.Parameter(torch.zeros(networks, classes, 1))

        for network, seed in enumerate(seeds):
            generator = torch.Generator().manual_seed(seed)
            for layer in (self.h1, self.h3):
                fan_in = KERNEL**2 * max(map(len, layer.connections))
                layer.kernels.data[network].normal_(std=1 / math.sqrt(fan_in), generator=generator)

    def features(self, images: Tensor) -> Tensor:
        """(networks, digits, 16, 16) -> (networks, digits, 192)."""
        pixels = images.flatten(2).mT.unsqueeze(1)
        x = nn.functional.pad(pixels, (0, 0, 0, 1), value=BACKGROUND)  # one unit for the border
        h1 = tanh(self.h1(x))
        h2 = tanh(self.h2(h1))
        h3 = tanh(self.h3(h2))
        h4 = tanh(self.h4(h3))
        return h4.flatten(1, 2).mT

    def forward(self, images: Tensor) -> Tensor:
        """(networks, digits, 16, 16) -> (networks, digits, classes)."""
        sums = torch.baddbmm(self.output_bias, self.output_weights, self.features(images).mT)
        return 1.7159 * torch.tanh(2 / 3 * sums.mT)  # reaches the targets, +/-1, unsaturated


def squared_error(outputs: Tensor, labels: Tensor) -> Tensor:
    """Each digit's loss against targets of +1 for its class and -1 for the others."""
    targets = 2 * nn.functional.one_hot(labels, outputs.shape[-1]) - 1
    return (outputs - targets).square().sum(dim=-1)
