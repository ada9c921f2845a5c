"""An ordinary torch module, trained by the loop that trains groups of networks."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor, nn

from usps_srm.learners.base import Task, Trial
from usps_srm.learners.devices import resolve_device
from usps_srm.learners.training import History, Recipe, train


class GroupOfOne(nn.Module):
    """Takes (1, digits, 16, 16) and gives `module` the usual (digits, 1, 16, 16)."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, images: Tensor) -> Tensor:
        return self.module(images[0, :, None])[None]

    def features(self, images: Tensor) -> Tensor:
        return self.module.features(images[0, :, None])[None]  # type: ignore[operator]


def cross_entropy(outputs: Tensor, labels: Tensor, smoothing: float = 0.0) -> Tensor:
    return nn.functional.cross_entropy(
        outputs[0], labels[0], reduction="none", label_smoothing=smoothing
    )[None]


def train_one(
    build: Callable[[], nn.Module], task: Task, trial: Trial, recipe: Recipe
) -> tuple[GroupOfOne, History]:
    torch.manual_seed(trial.seed)  # modules draw their weights and dropout from the global state
    network = GroupOfOne(build()).to(resolve_device(task.device))
    (history,) = train(network, replace(task, trials=[trial]), recipe)
    return network, history
