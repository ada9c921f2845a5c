"""The training loop of every network: shuffled passes, their curves, and a check for divergence."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from usps_srm.estimators.networks.optimisers import OPTIMISERS
from usps_srm.estimators.trial import History, Trial

WARM_UP = 0.05  # share of all steps
CHUNK = 64  # digits a forward pass outside training; small enough to stay in the cache
PROBE = 512  # training digits on which divergence is judged
DIVERGED = 1.1  # final loss over initial loss

# Images are (networks, digits, 16, 16), labels and losses (networks, digits).
Loss = Callable[[Tensor, Tensor], Tensor]  # of outputs and labels
Objective = Callable[[nn.Module, Tensor, Tensor], Tensor]  # of networks, images and labels
# Of the same: each network's mean objective, and the gradient by all parameters as one vector.
Gradient = Callable[..., tuple[Tensor, Tensor]]


@dataclass(frozen=True)
class Recipe:
    loss: Loss
    learning_rate: float  # at its peak
    epochs: int
    objective: Objective | None = None  # what is minimised, if not the loss alone
    batch_size: int = 32
    optimizer: str = "adam"
    shrinkage: float = 0.0  # decoupled weight decay


class Descent(Protocol):
    """A way through the digits: `Batches`, or `second_order.SecondOrder`."""

    batch_size: int

    def schedule(self, steps: int) -> np.ndarray:
        """Each step's size, over the learning rate."""

    def one_pass(self, images: Tensor, labels: Tensor, order: Tensor, rates: np.ndarray) -> Tensor:
        """Take a step for each rate. Gives each network's objective, summed over the steps."""


class Batches:
    """A step size that rises briefly, then falls to zero."""

    def __init__(self, networks: nn.Module, recipe: Recipe) -> None:
        self.networks, self.batch_size = networks, recipe.batch_size
        self.objective = recipe.objective or (lambda nets, x, y: recipe.loss(nets(x), y))
        self.optimiser = OPTIMISERS[recipe.optimizer](networks.parameters(), recipe.shrinkage)

    def schedule(self, steps: int) -> np.ndarray:
        progress = (np.arange(steps) + 0.5) / steps
        return np.interp(progress, [0, WARM_UP, 1], [0, 1, 0])

    def one_pass(self, images: Tensor, labels: Tensor, order: Tensor, rates: np.ndarray) -> Tensor:
        total = torch.zeros(len(order), device=order.device)
        for batch, rate in zip(order.split(self.batch_size, dim=1), rates, strict=True):
            total += self.step(_pick(images, batch), labels.take(batch), float(rate))
        return total

    def step(self, images: Tensor, labels: Tensor, rate: float) -> Tensor:
        risks = self.objective(self.networks, images, labels).mean(dim=1)  # equation 3
        self.optimiser.step(risks.sum(), rate)
        return risks.detach()


class VectorBatches(Batches):
    """`Batches` with a ready-made gradient, and all the weights in one vector."""

    def __init__(self, networks: nn.Module, recipe: Recipe, gradient: Gradient) -> None:
        super().__init__(networks, recipe)
        w = parameters_to_vector(networks.parameters()).detach().requires_grad_()
        vector_to_parameters(w, networks.parameters())  # each is now a view of w
        self.gradient = gradient
        self.optimiser = OPTIMISERS[recipe.optimizer]([w], recipe.shrinkage)

    def step(self, images: Tensor, labels: Tensor, rate: float) -> Tensor:
        risks, gradient = self.gradient(self.networks, images, labels)
        with torch.no_grad():
            self.optimiser.update([gradient], rate)
        return risks


def train(
    networks: nn.Module,
    images: Tensor,
    labels: Tensor,
    trials: Sequence[Trial],
    recipe: Recipe,
    descent: Descent | None = None,
) -> list[History]:
    """Train each of `networks` on its own trial's rows, in its own order."""
    _keep_freed_memory()
    device = images.device
    descent = descent or Batches(networks, recipe)

    def measure(row_sets: list[np.ndarray]) -> tuple[Tensor, Tensor]:
        """Each network's mean loss and error rate on its own rows."""
        rows = _side_by_side(row_sets, max(map(len, row_sets))).to(device)
        with torch.no_grad():
            networks.eval()
            outputs = torch.cat([networks(images[part]) for part in rows.split(CHUNK, 1)], dim=1)
            both = torch.stack(
                [recipe.loss(outputs, labels[rows]), outputs.argmax(2) != labels[rows]]
            )
        means = [both[:, i, : len(own)].mean(dim=1) for i, own in enumerate(row_sets)]
        loss, error = torch.stack(means).unbind(1)
        return loss, error

    shufflers = [np.random.default_rng(trial.seed) for trial in trials]

    def shuffled() -> list[np.ndarray]:
        return [rng.permutation(t.rows) for rng, t in zip(shufflers, trials, strict=True)]

    steps = math.ceil(max(len(trial.rows) for trial in trials) / descent.batch_size)
    schedule = recipe.learning_rate * descent.schedule(recipe.epochs * steps)
    probe = [rows[:PROBE] for rows in shuffled()]
    initial_loss, _ = measure(probe)  # untrained, even if it goes on from trained weights
    if starts := [trial.start for trial in trials if trial.start]:
        networks.load_state_dict(
            {name: torch.cat([torch.tensor(s[name]) for s in starts]) for name in starts[0]}
        )
    curves: dict[str, list[Tensor]] = {}

    for rates in schedule.reshape(recipe.epochs, steps):
        networks.train()
        order = _side_by_side(shuffled(), steps * descent.batch_size).to(device)
        total = descent.one_pass(images, labels, order, rates)
        curves.setdefault("train_loss", []).append(total / steps)
        if len(trials[0].held_out):
            loss, error = measure([trial.held_out for trial in trials])
            curves.setdefault("held_out_loss", []).append(loss)
            curves.setdefault("held_out_error_pct", []).append(100 * error)

    final_loss, _ = measure(probe)
    return [
        History(
            curves={name: [float(v[i]) for v in values] for name, values in curves.items()},
            diverged=not final_loss[i] <= DIVERGED * initial_loss[i],  # true of NaN too
        )
        for i in range(len(trials))
    ]


def _keep_freed_memory() -> None:
    """Once it has freed a block, glibc reuses smaller ones. Else each step pays for new pages."""
    torch.empty(30 * 2**20, dtype=torch.uint8)  # just under the largest size that counts


def _pick(images: Tensor, rows: Tensor) -> Tensor:
    """`images[rows]`, in half the time."""
    return images.index_select(0, rows.flatten()).view(*rows.shape, *images.shape[1:])


def _side_by_side(row_sets: list[np.ndarray], length: int) -> Tensor:
    """(networks, length). A set that is too short starts again from its beginning."""
    return torch.from_numpy(np.stack([np.resize(rows, length) for rows in row_sets]))
