"""Several networks of `specification` at once, which is several times as fast."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn

from usps_srm.data.digits import BACKGROUND, SIDE
from usps_srm.estimators.networks.activation import tanh
from usps_srm.estimators.networks.convolution import Convolution
from usps_srm.estimators.networks.specification import (
    BORDER,
    FEATURES,
    H3_CONNECTIONS,
    HEIGHT,
    KERNEL,
    STEEPNESS,
)

H1_CONNECTIONS = [(0,)] * 4
# Torch would make a tensor of a Python number at each use.
QUARTER = torch.tensor(0.25, device="cpu")


class Layer(Protocol):
    """A layer's sums, a = times(weights(), read(x)) + bias, and their derivatives.

    A delta is the objective's derivative by a sum.
    """

    def weights(self) -> Tensor:
        """The parameters, laid out for `times` and `back`."""

    def read(self, units: Tensor) -> Tensor:
        """The inputs that the weights multiply. They are linear in the units below."""

    def times(self, weights: Tensor, inputs: Tensor) -> Tensor: ...

    def back(self, weights: Tensor, deltas: Tensor) -> Tensor:
        """The derivative by the units below."""

    def gradient(self, deltas: Tensor, inputs: Tensor) -> Tensor:
        """The derivative by the parameters other than the bias, summed over the digits."""


class Subsampling(nn.Module):
    """A `Layer` that scales the average of each 2x2, which lies along axis 2."""

    def __init__(self, networks: int, maps: int) -> None:
        super().__init__()
        self.coefficient = nn.Parameter(torch.ones(networks, maps, 1, 1))
        self.bias = nn.Parameter(torch.zeros(networks, maps, 1, 1))

    def weights(self) -> Tensor:
        return self.coefficient * QUARTER

    def read(self, units: Tensor) -> Tensor:
        return units.sum(dim=2, keepdim=True)

    def times(self, weights: Tensor, inputs: Tensor) -> Tensor:
        return weights * inputs

    def back(self, weights: Tensor, deltas: Tensor) -> Tensor:
        return weights * deltas  # the same for all of a 2x2

    def gradient(self, deltas: Tensor, inputs: Tensor) -> Tensor:
        return (deltas * inputs).sum(dim=3) * QUARTER


class Output(NamedTuple):
    """The `Layer` from H4 to (networks, classes, digits)."""

    matrices: Tensor

    def weights(self) -> Tensor:
        return self.matrices

    def read(self, units: Tensor) -> Tensor:
        return units.view(units.shape[0], FEATURES, -1)

    def times(self, weights: Tensor, inputs: Tensor) -> Tensor:
        return weights.bmm(inputs)

    def back(self, weights: Tensor, deltas: Tensor) -> Tensor:
        return weights.mT.bmm(deltas).view(deltas.shape[0], len(H3_CONNECTIONS), 1, -1)

    def gradient(self, deltas: Tensor, inputs: Tensor) -> Tensor:
        return deltas.bmm(inputs.mT)


class Activity(NamedTuple):
    """What a forward pass leaves in a layer."""

    layer: Layer
    weights: Tensor
    inputs: Tensor
    units: Tensor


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

    def activities(self, images: Tensor) -> Iterator[Activity]:
        """Of each layer in turn. The last one's units are the outputs over `HEIGHT`."""
        count, digits = images.shape[:2]
        border = images.new_full((count, 1, digits), BACKGROUND)  # one unit stands for all of it
        units = torch.cat([images.flatten(2).mT, border], dim=1)
        for layer in (self.h1, self.h2, self.h3, self.h4):
            weights, inputs = layer.weights(), layer.read(units)
            doubled = layer.times(weights + weights, inputs)
            units = tanh(doubled.add_(layer.bias.view(count, -1, 1, 1), alpha=2))
            yield Activity(layer, weights, inputs, units)
        output = Output(self.output_weights)
        weights, inputs = output.weights(), output.read(units)
        scaled = self.output_bias.baddbmm(weights, inputs, beta=STEEPNESS, alpha=STEEPNESS)
        yield Activity(output, weights, inputs, scaled.tanh_())

    def features(self, images: Tensor) -> Tensor:
        """(networks, digits, 16, 16) -> (networks, digits, 192)."""
        return self._output(images).inputs.mT

    def forward(self, images: Tensor) -> Tensor:
        """(networks, digits, 16, 16) -> (networks, digits, classes)."""
        return HEIGHT * self._output(images).units.mT

    def _output(self, images: Tensor) -> Activity:
        return deque(self.activities(images), maxlen=1).pop()  # frees each layer's as it goes

    def apart(self) -> list["LeNets"]:
        """Each network as a group of its own."""
        count, classes, _ = self.output_bias.shape
        singles = [LeNets(classes, seeds=[0]).to(self.output_bias) for _ in range(count)]
        for i, single in enumerate(singles):
            single.load_state_dict({name: all_[[i]] for name, all_ in self.state_dict().items()})
        return singles
