"""Double backpropagation (section 12): E + strength |dE/dx|^2. The paper: 4.1%."""

from functools import partial

import torch
from torch import Tensor, nn

from usps_srm.learners import backprop
from usps_srm.learners.base import Task
from usps_srm.learners.lenet import squared_error
from usps_srm.learners.network_model import NetworkModel

restore = backprop.restore


def objective(networks: nn.Module, images: Tensor, labels: Tensor, strength: float) -> Tensor:
    images = images.detach().requires_grad_()
    losses = squared_error(networks(images), labels)
    # A digit's loss depends on no other image, so one pass gives each its own gradient.
    # `create_graph` lets the second pass differentiate that gradient by the weights.
    (slopes,) = torch.autograd.grad(losses.sum(), images, create_graph=True)
    return losses + strength * slopes.square().sum(dim=(2, 3))


def fit(task: Task) -> list[NetworkModel]:
    return backprop.fit(task, partial(objective, strength=task.setting["strength"]))
