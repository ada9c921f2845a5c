"""Section 11: the neighbourhood and the capacity are chosen anew for each point.

The structure holds each of `SIZES` times `neighbours` with each of `DECAYS` times `decay`.
A criterion weighs the elements at every point. Only `bound` is the paper's rule.
"""

from collections.abc import Callable, Sequence
from math import ceil

import torch
from torch import Tensor

from usps_srm.estimators import hyperparameters
from usps_srm.estimators.base import Setting
from usps_srm.estimators.local.closed_form import LocalFit, LocalRidge
from usps_srm.estimators.local.neighbourhoods import LocalLinear, Neighbourhoods
from usps_srm.theory.bounds import c0

SIZES = (1 / 4, 1 / 2, 1)
DECAYS = (1 / 2, 2, 32)  # from supple to nearly constant
CONFIDENCE_SCALE = 0.05
TEMPERATURE = 0.5


def training_error(fit: LocalFit, targets: Tensor) -> Tensor:
    """Equation 14 for the 0/1 loss and the rectangular kernel: (queries,)."""
    targets = targets[:, : fit.residuals.shape[1]]
    return ((targets - fit.residuals).argmax(dim=2) != targets.argmax(dim=2)).float().mean(dim=1)


def capacity(fit: LocalFit) -> Tensor:
    """A proxy for h, counted as for the networks: one output's, times the classes."""
    return fit.residuals.shape[2] * fit.capacity


def confidence(fit: LocalFit) -> Tensor:
    """Our stand-in for C2, which the paper never writes out: C0 with l = k."""
    h = capacity(fit).nan_to_num(nan=1).clamp(min=1).cpu().numpy()
    return torch.tensor(c0(h, fit.residuals.shape[1])).to(fit.capacity)


def _best(fits: list[LocalFit], risks: list[Tensor]) -> Tensor:
    return torch.nn.functional.one_hot(torch.stack(risks).argmin(dim=0), len(fits)).T


def _bound(fits: list[LocalFit], targets: Tensor, scale: float = 1) -> Tensor:
    """The least guaranteed risk, equation 15."""
    return _best(fits, [training_error(f, targets) + scale * confidence(f) for f in fits])


def _left_out_risks(fits: list[LocalFit]) -> list[Tensor]:
    """Judged on the neighbours that all elements share, so that the risks compare."""
    shared = min(fit.residuals.shape[1] for fit in fits)
    return [f.left_out_residuals[:, :shared].square().sum(dim=2).mean(dim=1) for f in fits]


def _weighted(fits: list[LocalFit], targets: Tensor) -> Tensor:
    risks = torch.stack(_left_out_risks(fits)) + torch.finfo(targets.dtype).eps
    return torch.softmax(-risks / risks.amin(dim=0) / TEMPERATURE, dim=0)


# Each gives the elements' weights at each query: (elements, queries).
CRITERIA: dict[str, Callable[[list[LocalFit], Tensor], Tensor]] = {
    "bound": _bound,
    "scaled_bound": lambda fits, targets: _bound(fits, targets, CONFIDENCE_SCALE),
    "leave_one_out": lambda fits, _: _best(fits, _left_out_risks(fits)),
    "weighted_leave_one_out": _weighted,
}


def fit_structure(around: Neighbourhoods, neighbours: int, decay: float) -> list[LocalFit]:
    gram, targets = around.gram[:, :neighbours, :neighbours], around.targets[:, :neighbours]
    sizes = [max(2, ceil(share * neighbours)) for share in SIZES]
    return [f for factor in DECAYS for f in LocalRidge(gram, targets, factor * decay).fits(sizes)]


class PointwiseRidgeClassifier(hyperparameters.PointwiseRidge, LocalLinear):
    """Nine local linear fits around each point, and a criterion that chooses among them.

    Parameters
    ----------
    neighbours : int, default=200
        The widest neighbourhood. The fits use a quarter, a half and all of it.
    decay : float, default=0.03
        The fits' ridge penalties are 1/2, 2 and 32 times this, in units of the features' total
        variance.
    criterion : str, default="weighted_leave_one_out"
        "bound" takes the fit of least guaranteed risk (equation 15), and "scaled_bound" does so
        with a twentieth of the confidence term. "leave_one_out" takes the fit of least
        leave-one-out error, and "weighted_leave_one_out" averages all nine, weighted by it.
    device : {"cpu", "cuda", "auto"}, default="cpu"
        Where the fits run.

    Examples
    --------
    >>> from usps_srm.estimators import PointwiseRidgeClassifier
    >>> X, y = [[x] for x in range(30)], ["out"] * 10 + ["in"] * 10 + ["out"] * 10
    >>> print(PointwiseRidgeClassifier(neighbours=12).fit(X, y).predict([[3], [14], [26]]))
    ['out' 'in' 'out']
    """

    def _fit_around(self, around: Neighbourhoods, settings: Sequence[Setting]) -> Tensor:
        structures = {
            (k, decay): fit_structure(around, k, decay * self.spread_)
            for k, decay in {(setting["neighbours"], setting["decay"]) for setting in settings}
        }
        scores = []
        for setting in settings:
            fits = structures[setting["neighbours"], setting["decay"]]
            weights = CRITERIA[setting["criterion"]](fits, around.targets)
            scores.append((weights[..., None] * torch.stack([f.prediction for f in fits])).sum(0))
        return torch.stack(scores)
