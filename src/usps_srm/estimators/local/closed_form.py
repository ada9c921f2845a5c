"""A weight-decayed linear fit around each of many points x_0, in closed form.

On the k neighbours nearest to x_0, with targets y of +/-1, the fit minimises

    sum_i |y_i - W (x_i - x_0) - b|^2 + decay |W|^2

which is k times equation 14 plus weight decay gamma = decay / k. The prediction at x_0 is b.
With A = Gram + decay I, b = 1' A^-1 y / 1' A^-1 1. Neighbours are sorted by distance, so the
Cholesky factor for the largest k holds the factor for every smaller k as its leading block.
"""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class LocalFit:
    """One element of the structure, fitted around each query."""

    prediction: Tensor  # (queries, classes)
    residuals: Tensor  # (queries, k, classes): y - f at the neighbours
    left_out_residuals: Tensor  # the same, with that neighbour left out of the fit
    capacity: Tensor  # (queries,): the trace of the hat matrix, the bias included


class LocalRidge:
    """`gram` is (queries, k, k), of neighbours less x_0. `targets` is (queries, k, classes)."""

    def __init__(self, gram: Tensor, targets: Tensor, decay: float) -> None:
        self.decay = decay
        system = gram.clone()
        system.diagonal(dim1=1, dim2=2).add_(decay)
        # The matrix is symmetric: its transpose is the layout that LAPACK wants.
        self.factor, failed = torch.linalg.cholesky_ex(system.mT)
        both = torch.cat([torch.ones_like(targets[..., :1]), targets], dim=2)
        whitened = torch.linalg.solve_triangular(self.factor, both, upper=False)
        whitened[failed > 0] = torch.nan  # too little decay: reported as divergence
        self.ones, self.targets = whitened[..., :1], whitened[..., 1:]

    def predictions(self) -> Tensor:
        """(queries, k, classes): entry j is the prediction from the j + 1 nearest."""
        return (self.ones * self.targets).cumsum(dim=1) / self.ones.square().cumsum(dim=1)

    def fits(self, sizes: list[int]) -> list[LocalFit]:
        """The fit on each number of nearest neighbours, with what is needed to judge it."""
        identity = torch.eye(self.factor.shape[1]).to(self.factor)
        # Here and below, MKL is several times as fast from this side as from the other.
        inverse = torch.linalg.solve_triangular(self.factor, identity, upper=False, left=False)
        predictions = self.predictions()
        fits = []
        for k in sizes:
            root, ones, bias = inverse[:, :k, :k], self.ones[:, :k], predictions[:, k - 1]
            centred = self.targets[:, :k] - ones * bias[:, None]
            solved = (torch.cat([ones, centred], dim=2).mT @ root).mT  # A^-1 [1, y - b]
            # The hat matrix is I - decay P, where P = A^-1 - A^-1 1 1' A^-1 / 1' A^-1 1.
            diagonal = torch.linalg.vector_norm(root, dim=1).square()
            diagonal -= solved[..., 0].square() / ones.square().sum(dim=1)
            fits.append(
                LocalFit(
                    prediction=bias,
                    residuals=self.decay * solved[..., 1:],
                    left_out_residuals=solved[..., 1:] / diagonal[..., None],
                    capacity=k - self.decay * diagonal.sum(dim=1),
                )
            )
        return fits
