"""Several networks of `specification` at once, which is several times as fast."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from usps_srm.data.digits import BACKGROUND, SIDE
from usps_srm.estimators.networks.activation import TWO, doubled_mean_tanh, tanh
from usps_srm.estimators.networks.convolution import Convolution
from usps_srm.estimators.networks.specification import BORDER, FEATURES, H3_CONNECTIONS, KERNEL

H1_CONNECTIONS = [(0,)] * 4


class Subsampling(nn.Module):
    """A convolution's tanh, then the average of each 2x2, scaled and shifted, then tanh again.

    Doubled sums, (networks, maps, 2x2, units, digits) -> (networks, maps, units, digits).
    """

    def __init__(self, networks: int, maps: int) -> None:
        super().__init__()
        self.coefficient = nn.Parameter(torch.ones(networks, maps, 1, 1))
        self.bias = nn.Parameter(torch.zeros(networks, maps, 1, 1))

    def forward(self, doubled_sums: Tensor) -> Tensor:
        return tanh((self.coefficient * doubled_mean_tanh(doubled_sums)).add_(TWO * self.bias))


class LeNets(nn.Module):
    """One independent network for each seed.

    Its parameters are `LeNet`'s, with one more axis in front: the network.
    """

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
        h2 = self.h2(self.h1(x))
        h4 = self.h4(self.h3(h2))
        return h4.flatten(1, 2).mT

    def forward(self, images: Tensor) -> Tensor:
        """(networks, digits, 16, 16) -> (networks, digits, classes)."""
        sums = torch.baddbmm(self.output_bias, self.output_weights, self.features(images).mT)
        return 1.7159 * torch.tanh(2 / 3 * sums.mT)  # reaches the targets, +/-1, unsaturated

    def apart(self) -> list["LeNets"]:
        """Each network as a group of its own."""
        count, classes, _ = self.output_bias.shape
        singles = [LeNets(classes, seeds=[0]).to(self.output_bias) for _ in range(count)]
        for i, single in enumerate(singles):
            single.load_state_dict({name: all_[[i]] for name, all_ in self.state_dict().items()})
        return singles
