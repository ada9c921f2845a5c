"""Beyond 1991: a small batch-normalised network, trained on randomly distorted digits."""

from functools import partial
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from usps_srm.estimators.base import COUNT, NOT_NEGATIVE
from usps_srm.estimators.networks.distortions import distort
from usps_srm.estimators.networks.single import GroupOfOne, SingleNetworkClassifier, cross_entropy
from usps_srm.estimators.networks.training import Recipe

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


class ModernCnnClassifier(SingleNetworkClassifier):
    """A five-layer convolutional network of today, on 16x16 images with pixels in [-1, 1].

    `transform` gives its 4 * `channels` features.

    Parameters
    ----------
    learning_rate : float, default=0.02
        The peak of AdamW's step size.
    channels : int, default=32
        Maps in the first layer. Later layers have two and four times as many.
    distortion : float, default=1.4
        The strength of the random changes of pose, thickness and damage, new at each pass.
    epochs : int, default=30
        Passes over the training digits.
    random_state : int, RandomState or None, default=0
        Draws the initial weights, the distortions and the order of the digits.
    device : {"cpu", "cuda", "auto"}, default="cpu"
        Where the network runs.

    Examples
    --------
    >>> import numpy as np
    >>> from usps_srm.estimators import ModernCnnClassifier
    >>> strokes = np.full((2, 16, 16), -1.0)
    >>> strokes[0, :, 6:9] = strokes[1, 6:9, :] = 1
    >>> X, y = np.tile(strokes.reshape(2, 256), (8, 1)), ["upright", "flat"] * 8
    >>> print(ModernCnnClassifier(channels=4).fit(X, y).predict(X[:2]))
    ['upright' 'flat']
    """

    _parameter_constraints: ClassVar = SingleNetworkClassifier._parameter_constraints | {
        "channels": COUNT,
        "distortion": NOT_NEGATIVE,
    }

    def __init__(
        self,
        *,
        learning_rate: float = 0.02,
        channels: int = 32,
        distortion: float = 1.4,
        epochs: int = 30,
        random_state: int | np.random.RandomState | None = 0,
        device: str = "cpu",
    ) -> None:
        self.learning_rate = learning_rate
        self.channels = channels
        self.distortion = distortion
        self.epochs = epochs
        self.random_state = random_state
        self.device = device

    def _new_network(self) -> nn.Module:
        return GroupOfOne(Cnn(len(self.classes_), self.channels))

    def _recipe(self, seed: int) -> Recipe:
        generator = torch.Generator().manual_seed(seed)
        loss = partial(cross_entropy, smoothing=LABEL_SMOOTHING)

        def objective(network: nn.Module, images: Tensor, labels: Tensor) -> Tensor:
            return loss(network(distort(images[0], self.distortion, generator)[None]), labels)

        return Recipe(
            loss, self.learning_rate, self.epochs, objective, BATCH_SIZE, shrinkage=SHRINKAGE
        )
