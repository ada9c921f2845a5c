"""Beyond 1991: a small batch-normalised network, trained on randomly distorted digits."""

from functools import partial

import torch
from torch import Tensor, nn

from usps_srm.learners.base import Setting, State, Task, Trial
from usps_srm.learners.devices import resolve_device
from usps_srm.learners.distortions import distort
from usps_srm.learners.network_model import NetworkModel, load_state
from usps_srm.learners.single_network import GroupOfOne, cross_entropy, train_one
from usps_srm.learners.training import Recipe

BATCH_SIZE = 64
SHRINKAGE = 0.05
LABEL_SMOOTHING = 0.1


def _block(inputs: int, outputs: int, kernel: int = 3, pool: bool = False) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, kernel, padding="same", bias=False)
    pooling = [nn.MaxPool2d(2)] if pool else []  # before the norm, which then has less to do
    return [convolution, *pooling, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


class Cnn(nn.Module):
    def __init__(self, classes: int, channels: int) -> None:
        super().__init__()
        c = channels
        self.body = nn.Sequential(
            *_block(1, c, kernel=5, pool=True),  # 8x8
            *_block(c, 2 * c),
            *_block(2 * c, 2 * c, pool=True),  # 4x4
            *_block(2 * c, 4 * c),
            *_block(4 * c, 4 * c),
        )
        self.body.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.head = nn.Linear(4 * c, classes)

    def features(self, images: Tensor) -> Tensor:
        ink = (images + 1).contiguous(memory_format=torch.channels_last)  # pads with background
        return self.body(ink).mean(dim=(2, 3))

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.features(images))


def fit(task: Task) -> list[NetworkModel]:
    return [_fit_one(task, trial) for trial in task.trials]


def restore(state: State, setting: Setting, device: str) -> NetworkModel:
    network = GroupOfOne(Cnn(len(state["module.head.bias"]), setting["channels"]))
    return NetworkModel(load_state(network, state).to(resolve_device(device)))


def _fit_one(task: Task, trial: Trial) -> NetworkModel:
    generator = torch.Generator().manual_seed(trial.seed)
    loss = partial(cross_entropy, smoothing=LABEL_SMOOTHING)

    def objective(network: nn.Module, images: Tensor, labels: Tensor) -> Tensor:
        distorted = distort(images[0], task.setting["distortion"], generator)
        return loss(network(distorted[None]), labels)

    build = partial(Cnn, len(task.digits.classes), task.setting["channels"])
    return NetworkModel(
        *train_one(build, task, trial, Recipe(loss, objective, BATCH_SIZE, SHRINKAGE))
    )
