"""Section 11 measured: the trade-off over the neighbourhood's size, and the choice for each digit.

The fits are made around test images. Their labels are not read here.
"""

from statistics import median_high
from typing import Any

import numpy as np
import torch
from torch import Tensor

from usps_srm.data.digits import Digits
from usps_srm.learners.base import FeatureModel, Setting, Task, Trial
from usps_srm.learners.local_ridge import LocalFit, LocalRidge
from usps_srm.learners.local_srm_pointwise import (
    CRITERIA,
    confidence,
    fit_structure,
    training_error,
)
from usps_srm.learners.neighbourhoods import FeatureNeighbours, Neighbourhoods

WIDEST_BEYOND_GRID = 400  # a fit costs k cubed
NARROWEST = 3

Grid = dict[str, list[Any]]
Measured = tuple[np.ndarray, list[dict[str, Any]]]  # (rows, queries) predictions, and the rows


def neighbourhood_sizes(grid: list[int], digits: int) -> list[int]:
    """The grid's sizes, and halvings from twice its largest, so that both ends of a curve show."""
    widest = max(*grid, min(2 * max(grid), WIDEST_BEYOND_GRID))
    halvings = [size for i in range(widest.bit_length()) if (size := widest >> i) >= NARROWEST]
    return sorted({min(size, digits) for size in (*grid, *halvings)})


def measure_sizes(network: FeatureModel, train: Digits, images: np.ndarray, grid: Grid) -> Measured:
    """One row for each neighbourhood size, at the middle decay of `local_srm`'s grid."""
    decay = median_high(grid["decay"])
    sizes = neighbourhood_sizes(grid["neighbours"], len(train))
    return _BySize.measure(
        network, train, images, [{"neighbours": k, "decay": decay} for k in sizes]
    )


def measure_criteria(
    network: FeatureModel, train: Digits, images: np.ndarray, grid: Grid
) -> Measured:
    """One row for each criterion, on the widest structure of `local_srm_pointwise`'s grid."""
    structure = {
        "neighbours": min(max(grid["neighbours"]), len(train)),
        "decay": median_high(grid["decay"]),
    }
    settings = [{"criterion": name, **structure} for name in CRITERIA]
    return _ByCriterion.measure(network, train, images, settings)


class _Measuring(FeatureNeighbours):
    """Its `predict` also notes down some figures for each setting and query."""

    noted: list[dict[str, Tensor]]  # for each batch of queries; a tensor is (settings, queries)

    @classmethod
    def measure(
        cls, network: FeatureModel, train: Digits, images: np.ndarray, settings: list[Setting]
    ) -> Measured:
        trial = Trial(np.arange(len(train)), seed=0, base=network)
        [model] = cls.fit(Task(train, [trial], settings[0]))
        model.noted = []
        scores = model.sweep(images, settings)
        means = {
            name: torch.cat([batch[name] for batch in model.noted], dim=1).mean(dim=1).tolist()
            for name in model.noted[0]
        }
        rows = []
        for i, setting in enumerate(settings):
            diverged = not np.isfinite(scores[i]).all()
            figures = {name: None if diverged else values[i] for name, values in means.items()}
            rows.append({**setting, "diverged": diverged, **figures})
        return scores.argmax(axis=2), rows


class _BySize(_Measuring):
    def predict(self, around: Neighbourhoods, settings: list[Setting]) -> Tensor:
        ridge = LocalRidge(around.gram, around.targets, settings[0]["decay"] * self.spread)
        fits = ridge.fits([setting["neighbours"] for setting in settings])
        errors = 100 * torch.stack([training_error(fit, around.targets) for fit in fits])
        terms = 100 * torch.stack([confidence(fit) for fit in fits])
        self.noted.append(
            {
                "h": torch.stack([fit.capacity for fit in fits]),
                "train_error_pct": errors,
                "confidence_pct": terms,
                "guaranteed_risk_pct": errors + terms,
            }
        )
        return torch.stack([fit.prediction for fit in fits])


class _ByCriterion(_Measuring):
    def predict(self, around: Neighbourhoods, settings: list[Setting]) -> Tensor:
        fits = fit_structure(around, settings[0]["neighbours"], settings[0]["decay"] * self.spread)
        predictions = torch.stack([fit.prediction for fit in fits])
        weights = torch.stack(
            [CRITERIA[s["criterion"]](fits, around.targets).to(predictions) for s in settings]
        )  # (criteria, elements, queries)
        self.noted.append({"widest_stiffest_pct": 100 * (weights * _widest_stiffest(fits)).sum(1)})
        return torch.einsum("seq,eqc->sqc", weights, predictions)


def _widest_stiffest(fits: list[LocalFit]) -> Tensor:
    """(elements, queries): true where an element has the most neighbours and then the least h."""
    sizes = torch.tensor([fit.residuals.shape[1] for fit in fits])
    h = torch.stack([fit.capacity for fit in fits])
    h[sizes < sizes.max()] = torch.inf
    return h == h.amin(dim=0)
