"""What the five-layer networks minimise: each digit's loss, plus any mix of penalties.

Images are (networks, digits, 16, 16), and labels and losses (networks, digits).
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from usps_srm.estimators.networks.specification import LeNet, squared_error

Penalty = Callable[[LeNet, Tensor, Tensor], Tensor | float]  # of a network, images and losses


def objective(
    networks: nn.Module,
    images: Tensor,
    labels: Tensor,
    gamma: float = 0,
    strength: float = 0,
    own: "OwnPenalty | None" = None,
) -> Tensor:
    """E + strength |dE/dx|^2 + gamma |w|^2 + a user's own term."""
    images = images.detach().requires_grad_(bool(strength))
    total = losses = squared_error(networks(images), labels)
    if strength:
        total = total + strength * squared_slopes(losses, images)
    if gamma:
        total = total + gamma * squared_weights(networks)
    if own:
        total = total + own.of_each(networks, images, labels)
    return total


def squared_slopes(losses: Tensor, images: Tensor) -> Tensor:
    """Double backpropagation (section 12)."""
    # A digit's loss depends on no other image, so one pass gives each its own gradient.
    # `create_graph` lets the second pass differentiate that gradient by the weights.
    (slopes,) = torch.autograd.grad(losses.sum(), images, create_graph=True)
    return slopes.square().sum(dim=(2, 3))


def squared_weights(networks: nn.Module) -> Tensor:
    """Weight decay (section 8.2)."""
    w = torch.cat([parameter.flatten(1) for parameter in networks.parameters()], dim=1)
    return w.square().sum(dim=1, keepdim=True)


class OwnPenalty(nn.Module):
    """Shows a user's function each network of a group in turn, as a plain `LeNet`."""

    def __init__(self, function: Penalty, classes: int) -> None:
        super().__init__()
        self.function, self.network = function, LeNet(classes)

    def of_each(self, networks: nn.Module, images: Tensor, labels: Tensor) -> Tensor:
        terms = []
        for i in range(len(images)):
            weights = {f"network.{name}": all_[i] for name, all_ in networks.named_parameters()}
            terms.append(torch.func.functional_call(self, weights, (images[i], labels[i])))
        return torch.stack(terms)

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
