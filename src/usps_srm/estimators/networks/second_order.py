"""The optimiser of 1990: one digit at a time, w <- w - eta / (mu + h) dE/dw.

LeCun et al. (1990) name the method. The settings are from LeCun et al. (1998), appendix C.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from usps_srm.estimators.networks.specification import LeNet, bordered, squash
from usps_srm.estimators.networks.training import DIVERGED, Gradient

MU = 0.02  # limits the step of a weight that has no curvature
SAMPLE = 500  # digits on which h is measured
CHUNK = 100  # of them at once; small enough to stay in the cache
# eta over the learning rate, in each twentieth of the steps. 0.01 gives LeCun's 5e-4 to 1e-5.
ETA = np.repeat([1, 0.4, 0.2, 0.1, 0.02], [2, 3, 3, 4, 8]) / 20


class SecondOrder:
    """A `Descent` for `LeNets`. The gradient is the whole objective's, but h is of E alone."""

    batch_size = 1

    def __init__(self, networks: nn.Module, gradient: Gradient) -> None:
        self.networks, self.gradient = networks, gradient
        self.w = parameters_to_vector(networks.parameters()).detach()
        vector_to_parameters(self.w, networks.parameters())  # each is now a view of w
        count, self.classes, _ = networks.state_dict()["output_bias"].shape
        self.first_risks: Tensor | None = None
        self.worst = self.w.new_zeros(count)  # each network's highest mean objective over a CHUNK

    @staticmethod
    def schedule(steps: int) -> np.ndarray:
        return ETA[np.arange(steps) * len(ETA) // steps]

    def one_pass(self, images: Tensor, labels: Tensor, order: Tensor, rates: np.ndarray) -> Tensor:
        h = self._curvatures(images[order[:, :SAMPLE]])  # the order is random
        gains, total = 1 / (MU + h), images.new_zeros(len(order))
        for rows, etas in zip(order.T.split(CHUNK), torch.tensor(rates).split(CHUNK), strict=True):
            digits = rows[..., None]  # (steps, networks, 1). Fetched in bulk, which is quicker
            before = total.clone()
            for x, y, eta in zip(images[digits], labels[digits], etas.tolist(), strict=True):
                risks, gradient = self.gradient(self.networks, x, y)
                self.w.addcmul_(gains, gradient, value=-eta)
                total += risks
                if self.first_risks is None:
                    self.first_risks = risks
            self.worst = self.worst.maximum((total - before) / CHUNK)
        return total

    def blew_up(self) -> list[bool]:
        """Whether each network was ever worse than an untrained one, even if it recovered."""
        assert self.first_risks is not None
        untrained = self.first_risks.clamp(min=self.classes)  # outputs of 0, and any penalty
        return (self.worst > DIVERGED * untrained).tolist()

    def _curvatures(self, samples: Tensor) -> Tensor:
        """Each network's h on its own digits, laid out like w."""
        weights = self.networks.state_dict()
        network = LeNet(classes=weights["output_bias"].shape[1]).to(samples)
        each = []
        for i, images in enumerate(samples):
            network.load_state_dict({name: all_[i] for name, all_ in weights.items()})
            each.append(curvature(network, images[:, None]))
        return torch.cat([h[name].flatten() for name in weights for h in each])


def curvature(network: LeNet, images: Tensor) -> dict[str, Tensor]:
    """Each weight's h: the Gauss-Newton diagonal of E, summed over its connections.

    A connection that brings x to a unit's sum a has 2 |dy/da|^2 x^2, where y is the outputs and
    the 2 comes from E = |y - target|^2. The mean is taken over `images`, (digits, 1, 16, 16).
    """
    weights = dict(network.named_parameters())
    h = {name: torch.zeros_like(weight) for name, weight in weights.items()}
    for part in images.split(CHUNK):
        layers = network.layers()
        inputs, sums = [bordered(part)], []
        for layer in layers:
            sums.append(layer(inputs[-1]))
            inputs.append(sums[-1].tanh())
        bends = _bends(sums)
        # Backpropagating d through a layer gives each weight the sum of d x over its connections.
        on_squares = [layer(x.detach().square()) for layer, x in zip(layers, inputs, strict=False)]
        totals = torch.autograd.grad(on_squares, list(weights.values()), bends)
        for name, total in zip(weights, totals, strict=True):
            h[name] += 2 * total / len(images)
    for name in ("h2.coefficient", "h4.coefficient"):
        h[name] /= 4  # a connection brings x / 4, whose square the average only divided by 4
    return h


def _bends(sums: list[Tensor]) -> list[Tensor]:
    """|dy/da|^2 for each layer's sums a."""
    h1, h2, h3, h4, output = sums
    bends = [torch.zeros_like(a) for a in (h2, h4, output)]
    for y in squash(output).sum(dim=0):  # no digit's outputs depend on another's sums
        slopes = torch.autograd.grad(y, (h2, h4, output), retain_graph=True)
        for bend, slope in zip(bends, slopes, strict=True):
            bend.addcmul_(slope, slope)

    def through(a: Tensor, average: Tensor, bend: Tensor) -> Tensor:
        """A convolution's unit reaches y through one average only, so one pass serves every y."""
        (slope,) = torch.autograd.grad(average.sum(), a, retain_graph=True)
        return slope.square_().mul_(nn.functional.interpolate(bend, scale_factor=2))

    return [through(h1, h2, bends[0]), bends[0], through(h3, h4, bends[1]), *bends[1:]]
