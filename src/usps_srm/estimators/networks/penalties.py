"""What the five-layer networks minimise: each digit's loss, plus any mix of penalties.

Images are (networks, digits, 16, 16), and labels (networks, digits).
"""

from collections.abc import Callable
from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector

from usps_srm.estimators.networks.backpropagation import backpropagate, squared_norms
from usps_srm.estimators.networks.side_by_side import LeNets
from usps_srm.estimators.networks.specification import LeNet, squared_error

Penalty = Callable[[LeNet, Tensor, Tensor], Tensor | float]  # of a network, images and losses


def risks_and_gradient(
    networks: LeNets,
    images: Tensor,
    labels: Tensor,
    gamma: float = 0,
    strength: float = 0,
    own: "OwnPenalty | None" = None,
) -> tuple[Tensor, Tensor]:
    """The `Gradient` of E + strength |dE/dx|^2 + gamma |w|^2 + a user's own term."""
    terms = [backpropagate(networks, images, labels, strength)]
    if gamma:
        terms.append(weight_decay(networks, gamma))
    if own:
        terms.append(own.risks_and_gradient(networks, images, labels))
    risks, gradients = zip(*terms, strict=True)
    return reduce(torch.add, risks), reduce(torch.add, gradients)


@torch.inference_mode()
def weight_decay(networks: LeNets, gamma: float) -> tuple[Tensor, Tensor]:
    """Each network's gamma |w|^2 (section 8.2), and the gradient."""
    parameters = [parameter.flatten(1) for parameter in networks.parameters()]
    risks = gamma * squared_norms(torch.cat(parameters, dim=1))
    return risks, 2 * gamma * parameters_to_vector(parameters)


class OwnPenalty(nn.Module):
    """Shows a user's function each network of a group in turn, as a plain `LeNet`."""

    def __init__(self, function: Penalty, classes: int) -> None:
        super().__init__()
        self.function, self.network = function, LeNet(classes)

    def risks_and_gradient(
        self, networks: LeNets, images: Tensor, labels: Tensor
    ) -> tuple[Tensor, Tensor]:
        terms = []
        for i in range(len(images)):
            weights = {f"network.{name}": all_[i] for name, all_ in networks.named_parameters()}
            terms.append(torch.func.functional_call(self, weights, (images[i], labels[i])))
        risks, parameters = torch.stack(terms).mean(dim=1), list(networks.parameters())
        total = risks.sum().requires_grad_()  # even if the term is a constant
        gradients = torch.autograd.grad(total, parameters, materialize_grads=True)
        return risks.detach(), torch.cat([gradient.flatten() for gradient in gradients])

    def forward(self, images: Tensor, labels: Tensor) -> Tensor:
        images = images[:, None].detach().requires_grad_()
        losses = squared_error(self.network(images), labels)
        term = self.function(self.network, images, losses)
        if not isinstance(term, Tensor | float | int):
            raise ValueError(f"the penalty must return a tensor, but gave {type(term).__name__}.")
        term = torch.as_tensor(term).to(losses)
        if term.shape not in ((), (1,), losses.shape):
            raise ValueError(
                f"the penalty must return one number, or one for each of the {len(losses)} "
                f"digits, but gave the shape {tuple(term.shape)}."
            )
        return term.expand_as(losses)
