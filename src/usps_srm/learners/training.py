"""The training loop of every network: Adam, a short warm-up, then a linear decay to zero."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from usps_srm.learners.base import Task

WARM_UP = 0.05  # share of all steps
CHUNK = 32  # digits a forward pass outside training; small enough to stay in the cache
PROBE = 512  # training digits on which divergence is judged
DIVERGED = 1.1  # final loss over initial loss

# Images are (networks, digits, 16, 16), labels and losses (networks, digits).
Loss = Callable[[Tensor, Tensor], Tensor]  # of outputs and labels
Objective = Callable[[nn.Module, Tensor, Tensor], Tensor]  # of networks, images and labels


@dataclass(frozen=True)
class Recipe:
    loss: Loss
    objective: Objective | None = None  # what is minimised, if not the loss alone
    batch_size: int = 32
    shrinkage: float = 0.0  # AdamW's decoupled decay


@dataclass(frozen=True)
class History:
    curves: dict[str, list[float]]
    diverged: bool


def train(networks: nn.Module, task: Task, recipe: Recipe) -> list[History]:
    """Train each of `networks` on its own trial's rows, in its own order."""
    _keep_freed_memory()
    device = next(networks.parameters()).device
    images = torch.from_numpy(task.digits.images).to(device)
    labels = torch.from_numpy(task.digits.labels).to(device)
    objective = recipe.objective or (lambda nets, x, y: recipe.loss(nets(x), y))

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
        return torch.stack(means).unbind(1)  # type: ignore[return-value]

    shufflers = [np.random.default_rng(trial.seed) for trial in task.trials]

    def shuffled() -> list[np.ndarray]:
        return [rng.permutation(t.rows) for rng, t in zip(shufflers, task.trials, strict=True)]

    steps = math.ceil(max(len(trial.rows) for trial in task.trials) / recipe.batch_size)
    rates = iter(task.setting["learning_rate"] * _schedule(task.epochs * steps))
    optimiser = _Adam(networks.parameters(), recipe.shrinkage)
    probe = [rows[:PROBE] for rows in shuffled()]
    initial_loss, _ = measure(probe)
    curves: dict[str, list[Tensor]] = {}

    for _ in range(task.epochs):
        networks.train()
        order = _side_by_side(shuffled(), steps * recipe.batch_size).to(device)
        total = torch.zeros(len(task.trials), device=device)
        for batch in order.split(recipe.batch_size, dim=1):
            risks = objective(networks, images[batch], labels[batch]).mean(dim=1)  # equation 3
            optimiser.step(risks.sum(), float(next(rates)))
            total += risks.detach()
        curves.setdefault("train_loss", []).append(total / steps)
        if len(task.trials[0].held_out):
            loss, error = measure([trial.held_out for trial in task.trials])
            curves.setdefault("held_out_loss", []).append(loss)
            curves.setdefault("held_out_error_pct", []).append(100 * error)

    final_loss, _ = measure(probe)
    return [
        History(
            curves={name: [float(v[i]) for v in values] for name, values in curves.items()},
            diverged=not final_loss[i] <= DIVERGED * initial_loss[i],  # true of NaN too
        )
        for i in range(len(task.trials))
    ]


def _keep_freed_memory() -> None:
    """Once it has freed a block, glibc reuses smaller ones. Else each step pays for new pages."""
    torch.empty(30 * 2**20, dtype=torch.uint8)  # just under the largest size that counts


def _side_by_side(row_sets: list[np.ndarray], length: int) -> Tensor:
    """(networks, length). A set that is too short starts again from its beginning."""
    return torch.from_numpy(np.stack([np.resize(rows, length) for rows in row_sets]))


def _schedule(steps: int) -> np.ndarray:
    progress = (np.arange(steps) + 0.5) / steps
    return np.interp(progress, [0, WARM_UP, 1], [0, 1, 0])


class _Adam:
    """torch's Adam without `torch.optim.Optimizer`, whose first use costs a job two seconds."""

    def __init__(self, parameters: Iterable[Tensor], shrinkage: float) -> None:
        self.parameters = [p for p in parameters if p.requires_grad]
        self.means = [torch.zeros_like(p) for p in self.parameters]
        self.squares = [torch.zeros_like(p) for p in self.parameters]
        self.counts = [torch.zeros((), device=p.device) for p in self.parameters]
        self.shrinkage = shrinkage

    def step(self, objective: Tensor, learning_rate: float) -> None:
        for parameter in self.parameters:
            parameter.grad = None
        objective.backward(inputs=self.parameters)  # lays each gradient out like its parameter
        gradients = [torch.zeros_like(p) if p.grad is None else p.grad for p in self.parameters]
        with torch.no_grad():
            adam(
                self.parameters, gradients, self.means, self.squares, [], self.counts,
                fused=True, amsgrad=False, maximize=False, beta1=0.9, beta2=0.99, eps=1e-8,
                lr=learning_rate, weight_decay=self.shrinkage, decoupled_weight_decay=True,
            )  # fmt: skip
