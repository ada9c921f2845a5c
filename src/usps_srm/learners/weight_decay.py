"""The structure given by the learning procedure (section 8.2): E + gamma |w|^2."""

from functools import partial

import torch
from torch import Tensor, nn

from usps_srm.learners import backprop
from usps_srm.learners.base import Task
from usps_srm.learners.lenet import squared_error
from usps_srm.learners.network_model import NetworkModel

restore = backprop.restore


def objective(networks: nn.Module, images: Tensor, labels: Tensor, gamma: float) -> Tensor:
    w = torch.cat([parameter.flatten(1) for parameter in networks.parameters()], dim=1)
    return squared_error(networks(images), labels) + gamma * w.square().sum(dim=1, keepdim=True)


def fit(task: Task) -> list[NetworkModel]:
    return backprop.fit(task, partial(objective, gamma=task.setting["gamma"]))
