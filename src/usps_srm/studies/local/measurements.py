"""Section 11 measured: each criterion's choice of a local linear fit for each digit.

The fits are made around test images. Their labels are not read here.
"""

from statistics import median_high
from typing import Any

import numpy as np
import torch
from torch import Tensor

from usps_srm.estimators import LocalRidgeClassifier
from usps_srm.estimators.local.closed_form import LocalFit
from usps_srm.estimators.local.pointwise import CRITERIA, fit_structure


def measure_criteria(
    X: np.ndarray, labels: np.ndarray, queries: np.ndarray, grid: dict[str, list[Any]]
) -> tuple[np.ndarray, list[dict[str, Any]]]:
    """(criteria, queries) predictions and a row for each, on the grid's widest structure."""
    k, decay = min(max(grid["neighbours"]), len(X)), median_high(grid["decay"])
    search, all_scores, all_shares = LocalRidgeClassifier().fit(X, labels), [], []
    for around in search._neighbourhoods(queries, k):
        fits = fit_structure(around, k, decay * search.spread_)
        predictions = torch.stack([fit.prediction for fit in fits])
        weights = torch.stack(
            [weigh(fits, around.targets).to(predictions) for weigh in CRITERIA.values()]
        )  # (criteria, elements, queries)
        all_scores.append(torch.einsum("seq,eqc->sqc", weights, predictions))
        all_shares.append((weights * _widest_stiffest(fits)).sum(1))
    scores, shares = torch.cat(all_scores, dim=1).numpy(), torch.cat(all_shares, dim=1)
    rows = []
    for name, own_scores, share in zip(CRITERIA, scores, shares, strict=True):
        diverged = not np.isfinite(own_scores).all()
        row = {"criterion": name, "neighbours": k, "decay": decay, "diverged": diverged}
        rows.append(row | {"widest_stiffest_pct": None if diverged else 100 * share.mean().item()})
    return scores.argmax(axis=2), rows


def _widest_stiffest(fits: list[LocalFit]) -> Tensor:
    """(elements, queries): true where an element has the most neighbours and then the least h."""
    sizes = torch.tensor([fit.residuals.shape[1] for fit in fits])
    h = torch.stack([fit.capacity for fit in fits])
    h[sizes < sizes.max()] = torch.inf
    return h == h.amin(dim=0)
