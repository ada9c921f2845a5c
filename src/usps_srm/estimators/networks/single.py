"""An ordinary torch module, trained by the loop that trains groups of networks."""

from abc import abstractmethod
from collections.abc import Sequence

from torch import Tensor, nn

from usps_srm.estimators.networks.base import NetworkClassifier, Trained, seeded
from usps_srm.estimators.networks.training import Recipe, train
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


class SingleNetworkClassifier(NetworkClassifier):
    """Trains its trials one after another."""

    @abstractmethod
    def _recipe(self, seed: int) -> Recipe: ...

    def _train(self, images: Tensor, labels: Tensor, trials: Sequence[Trial]) -> list[Trained]:
        trained = []
        for trial in trials:
            with seeded(trial.seed):
                network = self._new_network().to(images.device)
                [history] = train(network, images, labels, [trial], self._recipe(trial.seed))
            trained.append((network, history))
        return trained
