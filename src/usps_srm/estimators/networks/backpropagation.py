"""Backpropagation and double backpropagation (section 12), written out: autograd is slower.

In each layer, a is the sums, x = tanh(a) the units, and delta = dE/da.
"""

from itertools import pairwise

import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector

from usps_srm.estimators.networks.activation import tanh_slope
from usps_srm.estimators.networks.side_by_side import Activity, LeNets
from usps_srm.estimators.networks.specification import HEIGHT, STEEPNESS


@torch.inference_mode()
def backpropagate(
    networks: LeNets, images: Tensor, labels: Tensor, strength: float
) -> tuple[Tensor, Tensor]:
    """Each network's mean of E + strength |dE/dx|^2, and the gradient by all the parameters."""
    count, digits = labels.shape
    activities = list(networks.activities(images))
    tanh = activities[-1].units  # the outputs are HEIGHT times this
    errors = torch.full_like(tanh, 1).scatter_(1, labels.unsqueeze(1), -1).add_(tanh, alpha=HEIGHT)
    slope = tanh_slope(tanh).mul_(HEIGHT * STEEPNESS)
    risks, deltas = squared_norms(errors), _backward(activities, (errors + errors).mul_(slope))

    if strength:
        # The penalty's gradient is the change in dE/dw as the pixels move by 2 strength dE/dx.
        # Each weight's dE/dw is delta times its input, and the move changes both.
        h1 = activities[0]
        by_pixel = h1.layer.back(h1.weights, deltas[0]).view(count, -1, digits)
        by_pixel[:, -1].zero_()  # the border is no part of the image
        risks.add_(squared_norms(by_pixel), alpha=strength)
        moved_inputs, moved_sums, bends = _carry_up(activities, by_pixel.mul_(2 * strength))
        through_inputs = _weight_gradients(activities, deltas, moved_inputs)
        curvature = 2 * (slope.square() - STEEPNESS * tanh * deltas[-1])  # d2E/da2
        top = deltas[-1].addcmul(curvature, moved_sums)
        deltas = _backward(activities, top, list(zip(bends, deltas[:-1], strict=True)))

    by_weights = _weight_gradients(activities, deltas, [each.inputs for each in activities])
    if strength:
        by_weights = [a.add_(b) for a, b in zip(by_weights, through_inputs, strict=True)]
    parts = [by_weights[-1], deltas[-1].sum(dim=2)]  # in the order of `networks.parameters()`
    for by_weight, delta in zip(by_weights[:-1], deltas[:-1], strict=True):
        parts += [by_weight, delta.sum(dim=(2, 3))]
    return risks.div_(digits), parameters_to_vector(parts).div_(digits)


def _backward(
    activities: list[Activity], top: Tensor, bends: list[tuple[Tensor, Tensor]] | None = None
) -> list[Tensor]:
    """Each layer's delta, given the output layer's. `bends` adds the effect of a move."""
    deltas = [top]
    for above, below in pairwise(reversed(activities)):
        by_units = above.layer.back(above.weights, deltas[0])
        deltas.insert(0, tanh_slope(below.units).mul_(by_units))
        if bends:
            deltas[0].addcmul_(*bends.pop(), value=-2)  # tanh'' = -2 x tanh'
    return deltas


def _carry_up(
    activities: list[Activity], move: Tensor
) -> tuple[list[Tensor], Tensor, list[Tensor]]:
    """How a move of the pixels moves each layer's inputs and the outputs' sums, to first order.

    Also gives x da, where da is the move of a hidden layer's sums.
    """
    *hidden, output = activities
    moved_inputs, bends = [], []
    for layer, weights, _, units in hidden:
        moved_inputs.append(layer.read(move))
        moved_sums = layer.times(weights, moved_inputs[-1])
        bends.append(units * moved_sums)
        move = moved_sums.addcmul_(units, bends[-1], value=-1)  # (1 - x^2) da
    moved_inputs.append(output.layer.read(move))
    return moved_inputs, output.layer.times(output.weights, moved_inputs[-1]), bends


def _weight_gradients(
    activities: list[Activity], deltas: list[Tensor], inputs: list[Tensor]
) -> list[Tensor]:
    return [a.layer.gradient(d, x) for a, d, x in zip(activities, deltas, inputs, strict=True)]


def squared_norms(values: Tensor) -> Tensor:
    """Of each network's share."""
    return (values * values).flatten(1).sum(dim=1)
