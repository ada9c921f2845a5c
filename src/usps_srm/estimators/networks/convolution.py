"""A 5x5 convolution for several small networks at once, as one batched matrix product.

Library convolutions are slow on a handful of maps. Here the four units that a 2x2 average will
join read one 6x6 window, so a layer is (kernels spread over a window) @ (windows). Windows of
pure background are computed once. Digits lie along the last axis, which keeps copies contiguous.
"""

from collections.abc import Sequence
from itertools import product

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from usps_srm.estimators.networks.specification import KERNEL

WINDOW = KERNEL + 1


class Convolution(nn.Module):
    """A `Layer` from (networks, maps, 1, units x digits) to (networks, maps, 2x2, units x digits).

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
        self.sources = nn.Buffer(rows, persistent=False)
        self.copies = nn.Buffer(rows.argsort(stable=True), persistent=False)
        self.first_copy = nn.Buffer(readers.cumsum(0) - readers, persistent=False)

        self.networks, self.input_maps, self.maps = networks, input_maps, len(connections)
        # A matrix for each block: (inputs in a window, sums that read it).
        self.shape = (networks * blocks, input_maps // blocks * WINDOW**2, 4 * self.maps // blocks)
        places = _places(connections, input_maps, blocks)
        self.places = nn.Buffer(places.repeat(networks, 1), persistent=False)

    def weights(self) -> Tensor:
        kernels = self.kernels.flatten(1)
        matrices = kernels.new_zeros(self.shape).view(self.networks, -1)
        return matrices.scatter_(1, self.places, torch.cat([kernels] * 4, 1)).view(self.shape)

    def read(self, units: Tensor) -> Tensor:
        count, window, _ = self.shape
        # With one digit, rows are single numbers, which torch copies four times as fast when flat.
        rows = units.view(self.first_copy.shape[0], -1).squeeze(1)
        return rows.index_select(0, self.sources).view(count, window, -1)

    def times(self, weights: Tensor, inputs: Tensor) -> Tensor:
        return weights.mT.bmm(inputs).view(self.networks, self.maps, 4, -1)

    def back(self, weights: Tensor, deltas: Tensor) -> Tensor:
        windows = weights.bmm(self._by_block(deltas))
        copies = windows.view(self.copies.shape[0], -1)
        # Sums the copies of each unit, several times as fast as `index_add`.
        sums = embedding_bag(self.copies, copies, self.first_copy, mode="sum")
        return sums.view(self.networks, self.input_maps, 1, -1)

    def gradient(self, deltas: Tensor, inputs: Tensor) -> Tensor:
        by_entry = inputs.bmm(self._by_block(deltas).mT).view(self.networks, -1)
        return by_entry.gather(1, self.places).view(self.networks, 4, -1).sum(dim=1)

    def _by_block(self, deltas: Tensor) -> Tensor:
        count, _, sums = self.shape
        return deltas.view(count, sums, -1)


def _distinct_windows(layout: Tensor) -> tuple[Tensor, Tensor]:
    """The units under each distinct window (36, windows), and which window lies where."""
    grid = layout.unfold(0, WINDOW, 2).unfold(1, WINDOW, 2).flatten(2)
    numbers: dict[tuple[int, ...], int] = {}
    places = [[numbers.setdefault(tuple(w), len(numbers)) for w in row] for row in grid.tolist()]
    return torch.tensor(list(numbers)).T.contiguous(), torch.tensor(places)


def _places(connections: Sequence[Sequence[int]], input_maps: int, blocks: int) -> Tensor:
    """The entries of a network's matrices that hold its kernels, for each of the 2x2 in turn."""
    maps_per_block = len(connections) // blocks
    shape = torch.Size([input_maps, WINDOW, WINDOW, maps_per_block, 2, 2])
    entries = torch.arange(shape.numel()).view(shape)
    kernels = [
        entries[source, y : y + KERNEL, x : x + KERNEL, m % maps_per_block, y, x]
        for y, x in product(range(2), repeat=2)
        for m, sources in enumerate(connections)
        for source in sources
    ]
    return torch.stack(kernels).flatten()
