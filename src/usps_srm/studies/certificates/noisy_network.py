"""A network with Gaussian noise on its weights, trained on its own PAC-Bayes bound.

Under the prior N(0, 1), twice the KL is |w|^2 plus a term for the noise: section 8.2's weight
decay. Every digit meets new weights, which is done by drawing each unit's sum, as that is Gaussian.
"""

import math
from collections.abc import Iterable, Sequence
from copy import deepcopy
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Normal, kl_divergence
from torch.nn.functional import pad

from usps_srm.estimators.networks.optimisers import Adam

BATCH = 256
LEARNING_RATE = 0.1
BIAS_INPUT = 0.3  # beside inputs of length 1
GAIN = 0.3  # of a hidden unit's tanh, so that the prior's noise does not saturate it


class NoisyLayer(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.mean = nn.Parameter(torch.zeros(inputs + 1, outputs))
        self.log_sd = nn.Parameter(torch.zeros(inputs + 1, outputs))

    @property
    def weights(self) -> Normal:
        return Normal(self.mean, self.log_sd.exp(), validate_args=False)

    def forward(self, x: Tensor) -> Normal:
        """The units' sums, which are independent: (digits, outputs)."""
        x = pad(x, (0, 1), value=BIAS_INPUT)
        variance = x.square() @ (2 * self.log_sd).exp()
        return Normal(x @ self.mean, variance.sqrt(), validate_args=False)


class NoisyNetwork(nn.Module):
    """A distribution over networks of these widths. It starts as the prior that saw no digits."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(NoisyLayer(*pair) for pair in pairwise(widths))

    @property
    def weight_count(self) -> int:
        return sum(weights.numel() for weights in self.parameters()) // 2  # a mean and an sd each

    def forward(self, x: Tensor, is_noisy: bool = True) -> Normal:
        """The outputs, given one draw of the hidden layers for each digit."""
        *hidden, last = self.layers
        for layer in hidden:
            sums = layer(x)
            x = torch.tanh(GAIN * (sums.rsample() if is_noisy else sums.mean))
        return last(x)

    def log_chances(self, x: Tensor, labels: Tensor) -> Tensor:
        """Of reading each digit rightly. The chance is unbiased and, unlike a count, smooth."""
        outputs, is_own = self(x), labels[:, None]
        lead = (outputs.rsample().gather(1, is_own) - outputs.mean) / outputs.stddev
        return torch.special.log_ndtr(lead).scatter(1, is_own, 0.0).sum(dim=1)

    def kl(self, prior: "NoisyNetwork") -> Tensor:
        pairs: Iterable[tuple[Any, Any]] = zip(self.layers, prior.layers, strict=True)
        return torch.stack([kl_divergence(q.weights, p.weights).sum() for q, p in pairs]).sum()

    @torch.no_grad()
    def answers(self, X: np.ndarray, draws: int) -> np.ndarray:
        """(draws, digits), each from weights of its own."""
        x = torch.tensor(X, dtype=torch.float32)
        return np.stack([self(x).sample().argmax(dim=1).short().numpy() for _ in range(draws)])

    @torch.no_grad()
    def mean_answers(self, X: np.ndarray) -> np.ndarray:
        """(digits,), from the one network that has the mean weights."""
        return self(torch.tensor(X, dtype=torch.float32), is_noisy=False).mean.argmax(1).numpy()


def train(
    prior: NoisyNetwork, X: np.ndarray, labels: np.ndarray, steps: int, gamma: float | None = None
) -> NoisyNetwork:
    """The posterior of least risk + gamma 2 KL, or with no `gamma`, that of least bound."""
    prior = deepcopy(prior).requires_grad_(False)
    posterior = deepcopy(prior).requires_grad_(True)
    x, y, n = torch.tensor(X, dtype=torch.float32), torch.tensor(labels), len(labels)
    log_beta = torch.zeros((), requires_grad=True)
    optimiser = Adam([*posterior.parameters(), log_beta], shrinkage=0)
    for step in range(steps):
        batch, progress = torch.randint(n, (BATCH,)), step / steps
        log_chances = posterior.log_chances(x[batch], y[batch])
        # Ease in. At once, the KL would hold a hidden layer at its prior, and the risk, which is
        # flat where a digit is hopeless, could abandon a whole class.
        eased = min(1, 4 * progress)
        risk, kl = 1 - log_chances.exp().mean(), eased * posterior.kl(prior)
        if gamma is None:
            objective = catoni(risk, (kl + math.log(2 * math.sqrt(n))) / n, log_beta.exp())
        else:
            objective = risk + gamma * 2 * kl
        optimiser.step(objective - (1 - eased) * log_chances.mean(), LEARNING_RATE * (1 - progress))
    return posterior


def catoni(risk: Tensor, most: Tensor, beta: Tensor) -> Tensor:
    """Its least value over beta > 0 is `kl_inverse(risk, most)`."""
    return torch.expm1(-beta * risk - most) / torch.expm1(-beta)
