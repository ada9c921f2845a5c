"""A user's torch module as a classifier."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import torch
from torch import nn

from usps_srm.data.digits import SIDE
from usps_srm.estimators.base import COUNT
from usps_srm.estimators.networks.single import GroupOfOne, SingleNetworkClassifier, cross_entropy
from usps_srm.estimators.networks.training import Recipe


def linear(classes: int) -> nn.Module:
    return nn.Sequential(nn.Flatten(), nn.Linear(SIDE**2, classes))


class ModuleClassifier(SingleNetworkClassifier):
    """Any torch module on 16x16 images, trained by cross-entropy with our networks' optimiser.

    `transform` works if the module has a method `features(images)`.

    Parameters
    ----------
    module : callable, default=a linear classifier
        Called as `module(classes, **arguments)`. What it builds maps (digits, 1, 16, 16) in
        [-1, 1] to (digits, classes) logits.
    arguments : dict, default=None
        Further arguments of `module`.
    learning_rate : float, default=0.003
        The peak of Adam's step size.
    batch_size : int, default=32
        Digits in each step.
    epochs : int, default=30
        Passes over the training digits.
    random_state : int, RandomState or None, default=0
        Draws the initial weights, any dropout, and the order of the digits.
    device : {"cpu", "cuda", "auto"}, default="cpu"
        Where the network runs.

    Examples
    --------
    >>> import numpy as np
    >>> from torch import nn
    >>> from usps_srm.estimators import ModuleClassifier
    >>> def mlp(classes, n):
    ...     return nn.Sequential(nn.Flatten(), nn.Linear(256, n), nn.ReLU(), nn.Linear(n, classes))
    >>> X = np.repeat([[-1.0], [1.0]], 256, axis=1)
    >>> print(ModuleClassifier(mlp, {"n": 16}).fit(X, ["blank", "inked"]).predict(X))
    ['blank' 'inked']
    """

    _parameter_constraints: ClassVar = SingleNetworkClassifier._parameter_constraints | {
        "module": [callable],
        "arguments": [dict, None],
        "batch_size": COUNT,
    }

    def __init__(
        self,
        module: Callable[..., nn.Module] = linear,
        arguments: dict[str, Any] | None = None,
        *,
        learning_rate: float = 3e-3,
        batch_size: int = 32,
        epochs: int = 30,
        random_state: int | np.random.RandomState | None = 0,
        device: str = "cpu",
    ) -> None:
        self.module = module
        self.arguments = arguments
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.epochs = epochs
        self.random_state = random_state
        self.device = device

    def _new_network(self) -> nn.Module:
        return GroupOfOne(self._checked_module(len(self.classes_)))

    def _checked_module(self, classes: int) -> nn.Module:
        module = self.module(classes, **(self.arguments or {})).eval()
        for n in (3, 1):
            with torch.no_grad():
                shape = tuple(module(torch.zeros(n, 1, SIDE, SIDE)).shape)
            if shape != (n, classes):
                raise ValueError(
                    f"the module must map ({n}, 1, 16, 16) to ({n}, {classes}), but gave {shape}."
                )
        return module

    def _recipe(self, seed: int) -> Recipe:
        return Recipe(cross_entropy, self.learning_rate, self.epochs, batch_size=self.batch_size)
