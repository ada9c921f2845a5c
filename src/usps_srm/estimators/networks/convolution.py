"""A 5x5 convolution for several small networks at once, as one batched matrix product.

Library convolutions are slow on a handful of maps. Here the four units that a 2x2 average will
join read one 6x6 window, so a layer is (kernels spread over a window) @ (windows). Windows of
pure background are computed once. Digits lie along the last axis, which keeps copies contiguous.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from usps_srm.estimators.networks.specification import KERNEL

WINDOW = KERNEL + 1


class Convolution(nn.Module):
    """(networks, maps, units, digits) -> doubled sums, (networks, maps, 2x2, units, digits).

    `layout[y, x]` is the unit of an input map that lies at (y, x), and `self.layout` says the
    same of the output once it is subsampled. Output map m reads the input maps `connections[m]`.
    Maps fall into `blocks` equal runs, with no connection from one block to another.
    """

    def __init__(
        self, networks: int, layout: Tensor, connections: Sequence[Sequence[int]], blocks: int = 1
    ) -> None:
        super().__init__()
        self.connections = connections
        self.kernels = nn.Parameter(
            torch.zeros(networks, sum(map(len, connections)), KERNEL, KERNEL)
        )
        self.bias = nn.Parameter(torch.zeros(networks, len(connections)))

        input_maps, input_units = max(map(max, connections)) + 1, int(layout.max()) + 1
        windows, self.layout = _distinct_windows(layout)
        all_maps = torch.arange(networks * input_maps).view(-1, 1, 1)
        rows = (windows + input_units * all_maps).flatten()
        readers = rows.bincount()
        places = _spread(connections, input_maps, blocks)

        self.sources = nn.Buffer(rows, persistent=False)
        self.copies = nn.Buffer(rows.argsort(stable=True), persistent=False)
        self.first_copy = nn.Buffer(readers.cumsum(0) - readers, persistent=False)
        self.spread = nn.Buffer(places.clamp(min=0).flatten().repeat(networks, 1), persistent=False)
        self.factors = nn.Buffer(2.0 * (places >= 0).repeat(networks, 1, 1), persistent=False)
        self.bias_factors = nn.Buffer(torch.full((4,), 2.0), persistent=False)  # 2x2 units

    def forward(self, maps: Tensor) -> Tensor:
        spread = self.kernels.flatten(1).gather(1, self.spread)
        matrices = spread.view_as(self.factors) * self.factors
        # As one more column of the matrices, the bias would slow MKL's products.
        bias = (self.bias.unsqueeze(2) * self.bias_factors).view(matrices.shape[0], -1, 1)
        sums = torch.baddbmm(bias, matrices, _CopyRows.apply(maps, self))
        return sums.view(*self.bias.shape, 4, -1, maps.shape[-1])


def _distinct_windows(layout: Tensor) -> tuple[Tensor, Tensor]:
    """The units under each distinct window (36, windows), and which window lies where."""
    grid = layout.unfold(0, WINDOW, 2).unfold(1, WINDOW, 2).flatten(2)
    numbers: dict[tuple[int, ...], int] = {}
    places = [[numbers.setdefault(tuple(w), len(numbers)) for w in row] for row in grid.tolist()]
    return torch.tensor(list(numbers)).T.contiguous(), torch.tensor(places)


def _spread(connections: Sequence[Sequence[int]], input_maps: int, blocks: int) -> Tensor:
    """For each entry of the blocks' matrices, its place in the kernels, or -1 if it is zero."""
    maps, sources_per_block = len(connections), input_maps // blocks
    links = [(m, source) for m, sources in enumerate(connections) for source in sources]
    kernels = torch.arange(len(links) * KERNEL**2).view(-1, KERNEL, KERNEL)

    places = torch.full((maps, 2, 2, sources_per_block, WINDOW, WINDOW), -1)
    for kernel, (m, source) in zip(kernels, links, strict=True):
        for y, x in product(range(2), repeat=2):
            places[m, y, x, source % sources_per_block, y : y + KERNEL, x : x + KERNEL] = kernel
    return places.view(blocks, -1, sources_per_block * WINDOW**2)


class _CopyRows(torch.autograd.Function):
    """Maps -> each block's windows, with a derivative several times quicker than torch's own."""

    @staticmethod
    def forward(ctx: Any, maps: Tensor, layer: Convolution) -> Tensor:
        ctx.layer, ctx.shape = layer, maps.shape
        blocks, _, window = layer.factors.shape
        return maps.flatten(0, 2).index_select(0, layer.sources).view(blocks, window, -1)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _SumCopies.apply(gradient, ctx.layer, ctx.shape), None


class _SumCopies(torch.autograd.Function):
    """The transpose of `_CopyRows`. Each is the other's derivative, so second ones work too."""

    @staticmethod
    def forward(ctx: Any, windows: Tensor, layer: Convolution, shape: torch.Size) -> Tensor:
        ctx.layer = layer
        copies = windows.detach().reshape(-1, shape[-1])
        return embedding_bag(layer.copies, copies, layer.first_copy, mode="sum").view(shape)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _CopyRows.apply(gradient, ctx.layer), None, None
