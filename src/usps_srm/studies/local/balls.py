"""Equation 15 made rigorous, for the constant rules of section 10.

Take the open ball around a point that reaches to its (k + 1)-th nearest training digit. Given that
radius, the digits inside are independent draws from the ball. So each class's error there has a
held-out bound, and dividing delta among classes and sizes pays for choosing both.
That takes independent digits, whatever their groups, and features that were not fitted on them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

from usps_srm.data.digits import Digits
from usps_srm.studies.edges import edge_features
from usps_srm.theory.certificates import held_out_bound

DELTA = 0.05
NEIGHBOURHOODS = (12, 25, 50, 100, 200, 400, 800)  # fixed beforehand, on MNIST's digits
MOST_DIGITS = 10_000  # which keeps the cost fixed on larger sets
TIE = 1e-6  # distances closer than this are equal but for rounding


@dataclass(frozen=True)
class Balls:
    """Each is (sizes, queries)."""

    radius: np.ndarray
    inside: np.ndarray  # training digits
    answer: np.ndarray  # the commonest class among them
    empirical: np.ndarray  # equation 14
    certificate: np.ndarray  # on equation 13, the answer's risk within the ball


def certify_balls(
    X: np.ndarray,
    labels: np.ndarray,
    classes: int,
    queries: np.ndarray,
    sizes: Sequence[int],
    delta: float,
) -> Balls:
    """`sizes` must be under the number of digits. For any one query, all of them hold at once."""
    distances, nearest = NearestNeighbors(n_neighbors=max(sizes) + 1).fit(X).kneighbors(queries)
    radius = distances[:, list(sizes)].T - TIE
    is_inside = distances < radius[..., None]  # (sizes, queries, neighbours)
    votes = np.stack([(is_inside & (labels[nearest] == c)).sum(axis=2) for c in range(classes)])
    inside = votes.sum(axis=0)
    count = np.maximum(inside, 1)  # an empty ball counts as one error, which certifies nothing
    errors = count - votes.max(axis=0)
    bound = held_out_bound(errors, count, delta / (len(sizes) * classes))
    return Balls(radius, inside, votes.argmax(axis=0), errors / count, bound)


def measure_sizes(digits: Digits, images: np.ndarray) -> tuple[np.ndarray, list[dict[str, Any]]]:
    """(rows, images) predictions, and the means for each size, then for each image's best size."""
    digits = digits.take(np.random.default_rng(0).permutation(len(digits))[:MOST_DIGITS])
    sizes = sorted({min(size, len(digits) - 1) for size in NEIGHBOURHOODS})
    X, queries = edge_features(digits.images), edge_features(images)
    balls = certify_balls(X, digits.labels, len(digits.classes), queries, sizes, DELTA)
    each, best = np.arange(len(queries)), balls.certificate.argmin(axis=0)
    choices, rows = [*(np.full_like(each, i) for i in range(len(sizes))), best], []
    for choice in choices:
        errors, risks = 100 * balls.empirical[choice, each], 100 * balls.certificate[choice, each]
        rows.append(
            {
                "neighbours": np.array(sizes)[choice].mean(),
                "is_chosen": choice is best,
                "train_error_pct": errors.mean(),
                "confidence_pct": (risks - errors).mean(),
                "guaranteed_risk_pct": risks.mean(),
                "median_risk_pct": np.median(risks),
            }
        )
    return np.stack([balls.answer[choice, each] for choice in choices]), rows
