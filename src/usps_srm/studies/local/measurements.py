"""Section 11 measured: the trade-off over the neighbourhood's size, and the choice for each digit.

The fits are made around test images. Their labels are not read here.
"""

from collections.abc import Callable
from statistics import median_high
from typing import Any

import numpy as np
import torch
from torch import Tensor

from usps_srm.estimators import LocalRidgeClassifier
from usps_srm.estimators.base import Setting
from usps_srm.estimators.local.closed_form import LocalFit, LocalRidge
from usps_srm.estimators.local.neighbourhoods import Neighbourhoods
from usps_srm.estimators.local.pointwise import (
    CRITERIA,
    capacity,
    confidence,
    fit_structure,
    training_error,
)

WIDEST_BEYOND_GRID = 400  # a fit costs k cubed
NARROWEST = 3

Grid = dict[str, list[Any]]
Figures = dict[str, Tensor]  # each (settings, queries), but for the scores' classes
Measured = tuple[np.ndarray, list[dict[str, Any]]]  # (rows, queries) predictions, and the rows


def neighbourhood_sizes(grid: list[int], digits: int) -> list[int]:
    """The grid's sizes, and halvings from twice its largest, so that both ends of a curve show."""
    widest = max(*grid, min(2 * max(grid), WIDEST_BEYOND_GRID))
    halvings = [size for i in range(widest.bit_length()) if (size := widest >> i) >= NARROWEST]
    return sorted({min(size, digits) for size in (*grid, *halvings)})


def measure_sizes(X: np.ndarray, labels: np.ndarray, queries: np.ndarray, grid: Grid) -> Measured:
    """One row for each neighbourhood size, at the middle decay of `local_srm`'s grid."""
    decay, sizes = median_high(grid["decay"]), neighbourhood_sizes(grid["neighbours"], len(X))

    def measure(around: Neighbourhoods, spread: float) -> Figures:
        fits = LocalRidge(around.gram, around.targets, decay * spread).fits(sizes)
        errors = 100 * torch.stack([training_error(fit, around.targets) for fit in fits])
        terms = 100 * torch.stack([confidence(fit) for fit in fits])
        return {
            "scores": torch.stack([fit.prediction for fit in fits]),
            "h": torch.stack([capacity(fit) for fit in fits]),
            "train_error_pct": errors,
            "confidence_pct": terms,
            "guaranteed_risk_pct": errors + terms,
        }

    settings = [{"neighbours": k, "decay": decay} for k in sizes]
    return _around_each(X, labels, queries, settings, measure)


def measure_criteria(
    X: np.ndarray, labels: np.ndarray, queries: np.ndarray, grid: Grid
) -> Measured:
    """One row for each criterion, on the widest structure of `local_srm_pointwise`'s grid."""
    k, decay = min(max(grid["neighbours"]), len(X)), median_high(grid["decay"])

    def measure(around: Neighbourhoods, spread: float) -> Figures:
        fits = fit_structure(around, k, decay * spread)
        predictions = torch.stack([fit.prediction for fit in fits])
        weights = torch.stack(
            [weigh(fits, around.targets).to(predictions) for weigh in CRITERIA.values()]
        )  # (criteria, elements, queries)
        return {
            "scores": torch.einsum("seq,eqc->sqc", weights, predictions),
            "widest_stiffest_pct": 100 * (weights * _widest_stiffest(fits)).sum(1),
        }

    settings = [{"criterion": name, "neighbours": k, "decay": decay} for name in CRITERIA]
    return _around_each(X, labels, queries, settings, measure)


def _around_each(
    X: np.ndarray,
    labels: np.ndarray,
    queries: np.ndarray,
    settings: list[Setting],
    measure: Callable[[Neighbourhoods, float], Figures],
) -> Measured:
    search = LocalRidgeClassifier().fit(X, labels)
    widest = max(setting["neighbours"] for setting in settings)
    batches = [measure(some, search.spread_) for some in search._neighbourhoods(queries, widest)]
    figures = {name: torch.cat([batch[name] for batch in batches], dim=1) for name in batches[0]}
    scores = figures.pop("scores").numpy()
    rows = []
    for i, setting in enumerate(settings):
        diverged = not np.isfinite(scores[i]).all()
        means = {name: None if diverged else f[i].mean().item() for name, f in figures.items()}
        rows.append({**setting, "diverged": diverged, **means})
    return scores.argmax(axis=2), rows


def _widest_stiffest(fits: list[LocalFit]) -> Tensor:
    """(elements, queries): true where an element has the most neighbours and then the least h."""
    sizes = torch.tensor([fit.residuals.shape[1] for fit in fits])
    h = torch.stack([fit.capacity for fit in fits])
    h[sizes < sizes.max()] = torch.inf
    return h == h.amin(dim=0)
