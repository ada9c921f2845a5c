"""A torch network on 16x16 images as a classifier, with its weights as plain arrays."""

import warnings
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from torch import Tensor, nn

from usps_srm.data.digits import SIDE
from usps_srm.estimators.base import COUNT, DEVICE, POSITIVE
from usps_srm.estimators.devices import resolve_device
from usps_srm.estimators.images import ImageClassifier
from usps_srm.estimators.networks.training import CHUNK
from usps_srm.estimators.trial import History, Trial

Weights = dict[str, np.ndarray]
Trained = tuple[nn.Module, History]  # a group of one: it takes (1, digits, 16, 16)


class NetworkClassifier(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ImageClassifier):
    """Once fitted it has `network_`, `curves_` (one value a pass) and `diverged_`."""

    _parameter_constraints: ClassVar = {
        "learning_rate": POSITIVE,
        "epochs": COUNT,
        "random_state": ["random_state"],
        "device": DEVICE,
    }
    random_state: Any
    device: str

    @abstractmethod
    def _train(self, images: Tensor, labels: Tensor, trials: Sequence[Trial]) -> list[Trained]: ...

    @abstractmethod
    def _new_network(self) -> nn.Module:
        """A group of one, into which weights can be loaded."""

    def transform(self, X: ArrayLike) -> np.ndarray:
        """(n, features): the last hidden layer."""
        queries = self._queries(X)
        return self._in_chunks(self.network_.features, queries)  # type: ignore[arg-type]

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self._in_chunks(self.network_, X)

    def _learn(self, X: np.ndarray, labels: np.ndarray) -> None:
        self._warn_of_another_scale(X)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        [trained] = self._train(*self._tensors(X, labels), [Trial(np.arange(len(X)), int(seed))])
        if self._keep(trained).diverged_:
            warnings.warn("Training diverged: lower learning_rate.", ConvergenceWarning, 3)

    def _fit_each(self, X: np.ndarray, y: np.ndarray, trials: Sequence[Trial]) -> list[Self]:
        template = self._with_seed(0)
        all_trained = template._train(*template._tensors(*template._training_data(X, y)), trials)
        return [
            copy(template).set_params(random_state=trial.seed)._keep(trained)
            for trial, trained in zip(trials, all_trained, strict=True)
        ]

    def _keep(self, trained: Trained) -> Self:
        network, history = trained
        self.network_ = network.eval()
        self.curves_, self.diverged_ = history.curves, history.diverged
        self._held_out_answers = history.answers
        return self

    def _weights(self) -> Weights:
        return {name: value.cpu().numpy() for name, value in self.network_.state_dict().items()}

    def _restore(self, weights: Weights, classes: int, history: History) -> Self:
        """Become the fitted classifier whose `_weights` these are."""
        self.classes_, self.n_features_in_ = np.arange(classes), SIDE**2
        with seeded(0):
            network = self._new_network()
        network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        return self._keep((network.to(resolve_device(self.device)), history))

    def _tensors(self, X: np.ndarray, labels: np.ndarray) -> tuple[Tensor, Tensor]:
        device = resolve_device(self.device)
        return torch.tensor(self._images(X), device=device), torch.tensor(labels, device=device)

    @torch.no_grad()
    def _in_chunks(self, layer: Callable[[Tensor], Tensor], X: np.ndarray) -> np.ndarray:
        device = next(self.network_.parameters()).device
        chunks = torch.tensor(self._images(X), device=device).split(CHUNK)
        return torch.cat([layer(chunk[None])[0] for chunk in chunks]).cpu().numpy()

    @property
    def _n_features_out(self) -> int:
        blank = np.zeros((1, SIDE**2), np.float32)
        return self._in_chunks(self.network_.features, blank).shape[1]  # type: ignore[arg-type]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Modules draw their weights and dropout from torch's global state, which is then put back."""
    cards = torch.cuda.device_count() if torch.cuda.is_available() else 0  # none on an old driver
    with torch.random.fork_rng(devices=range(cards)):
        torch.manual_seed(seed)
        yield
