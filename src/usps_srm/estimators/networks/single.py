"""An ordinary torch module, trained by the loop that trains groups of networks."""

from abc import abstractmethod
from collections.abc import Sequence

from torch import Tensor, nn

from usps_srm.estimators.base import SoftmaxClassifier
from usps_srm.estimators.networks.base import NetworkClassifier, Trained
from usps_srm.estimators.trial import Trial


class GroupOfOne(nn.Module):
    """Takes (1, digits, 16, 16) and gives `module` the usual (digits, 1, 16, 16)."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, images: Tensor) -> Tensor:
        return self.module(images[0, :, None])[None]

    def features(self, images: Tensor) -> Tensor:
        return self.module.features(images[0, :, None]).flatten(1)[None]  # type: ignore[operator]


def cross_entropy(outputs: Tensor, labels: Tensor, smoothing: float = 0.0) -> Tensor:
    return nn.functional.cross_entropy(
        outputs[0], labels[0], reduction="none", label_smoothing=smoothing
    )[None]


class SingleNetworkClassifier(NetworkClassifier, SoftmaxClassifier):
    """Trains its trials one after another, by cross-entropy."""

    @abstractmethod
    def _train_one(self, images: Tensor, labels: Tensor, trial: Trial) -> Trained: ...

    def _train(self, images: Tensor, labels: Tensor, trials: Sequence[Trial]) -> list[Trained]:
        return [self._train_one(images, labels, trial) for trial in trials]
