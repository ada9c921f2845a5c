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
    """(networks, maps, units, digits) -> (networks, maps, 2x2, units, digits).

    `layout[y, x]` is the unit of an input map that lies at (y, x), and `self.layout` says the
    same of the output once it is subsampled. Output map m reads the input maps `connections[m]`.
    Maps fall into `blocks` equal runs, with no connection from one block to another.
    """

    def __init__(
        self, networks: int, layout: Tensor, connections: Sequence[Sequence[int]], blocks: int = 1
    ) -> None:
        super().__init__()
        self.connections, self.blocks = connections, blocks
        self.kernels = nn.Parameter(
            torch.zeros(networks, sum(map(len, connections)), KERNEL, KERNEL)
        )
        self.bias = nn.Parameter(torch.zeros(networks, len(connections)))

        input_maps, input_units = max(map(max, connections)) + 1, int(layout.max()) + 1
        windows, self.layout = _distinct_windows(layout)
        rows = windows + input_units * torch.arange(input_maps).view(-1, 1, 1)
        row_of_ones = input_maps * input_units  # multiplies the bias
        rows = nn.functional.pad(rows.view(blocks, -1, windows.shape[1]), (0, 0, 0, 1), value=-1)
        rows = rows.where(rows >= 0, row_of_ones).flatten()
        rows = (rows + (row_of_ones + 1) * torch.arange(networks).view(-1, 1)).flatten()
        readers = rows.bincount()

        self.sources = nn.Buffer(rows, persistent=False)
        self.copies = nn.Buffer(rows.argsort(stable=True), persistent=False)
        self.first_copy = nn.Buffer(readers.cumsum(0) - readers, persistent=False)
        self.spread = nn.Buffer(_spread(connections, input_maps, blocks), persistent=False)

    def forward(self, maps: Tensor) -> Tensor:
        networks, digits = len(maps), maps.shape[-1]
        rows = nn.functional.pad(maps.flatten(1, 2), (0, 0, 0, 1), value=1.0)
        windows = _CopyRows.apply(rows.view(-1, digits), self)
        zero = self.bias.new_zeros(networks, 1)
        weights = torch.cat([self.kernels.flatten(1), self.bias, zero], dim=1)
        matrices = weights.gather(1, self.spread.view(1, -1).expand(networks, -1))
        matrices = matrices.view(networks * self.blocks, -1, self.spread.shape[-1])
        sums = matrices.bmm(windows.view(len(matrices), matrices.shape[-1], -1))
        return sums.view(networks, len(self.connections), 4, -1, digits)


def _distinct_windows(layout: Tensor) -> tuple[Tensor, Tensor]:
    """The units under each distinct window (36, windows), and which window lies where."""
    grid = layout.unfold(0, WINDOW, 2).unfold(1, WINDOW, 2).flatten(2)
    numbers: dict[tuple[int, ...], int] = {}
    places = [[numbers.setdefault(tuple(w), len(numbers)) for w in row] for row in grid.tolist()]
    return torch.tensor(list(numbers)).T.contiguous(), torch.tensor(places)


def _spread(connections: Sequence[Sequence[int]], input_maps: int, blocks: int) -> Tensor:
    """For each entry of the layer's matrices, its place in [kernels, biases, 0]."""
    maps, sources_per_block = len(connections), input_maps // blocks
    links = [(m, source) for m, sources in enumerate(connections) for source in sources]
    kernels = torch.arange(len(links) * KERNEL**2).view(-1, KERNEL, KERNEL)
    biases = kernels.numel() + torch.arange(maps)
    zero = kernels.numel() + maps

    places = torch.full((maps, 2, 2, sources_per_block, WINDOW, WINDOW), zero)
    for kernel, (m, source) in zip(kernels, links, strict=True):
        for y, x in product(range(2), repeat=2):
            places[m, y, x, source % sources_per_block, y : y + KERNEL, x : x + KERNEL] = kernel
    return torch.cat([places.view(maps, 4, -1), biases.view(-1, 1, 1).expand(-1, 4, 1)], dim=2)


class _CopyRows(torch.autograd.Function):
    """`rows[sources]`, with a derivative several times quicker than torch's own."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, layer: Convolution) -> Tensor:
        ctx.layer = layer
        return rows.index_select(0, layer.sources)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _SumCopies.apply(gradient, ctx.layer), None


class _SumCopies(torch.autograd.Function):
    """The transpose of `_CopyRows`. Each is the other's derivative, so second ones work too."""

    @staticmethod
    def forward(ctx: Any, copies: Tensor, layer: Convolution) -> Tensor:
        ctx.layer = layer
        return embedding_bag(layer.copies, copies.detach(), layer.first_copy, mode="sum")

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return _CopyRows.apply(gradient, ctx.layer), None
