"""Equation 15 made rigorous, for the constant rules of section 10.

Take the open ball around a point that reaches to its (k + 1)-th nearest training digit. Given that
radius, the digits inside are independent draws from the ball. So each class's error there has a
held-out bound, and dividing delta among classes and sizes pays for choosing both.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.neighbors import NearestNeighbors

from usps_srm.data.digits import Digits
from usps_srm.studies.certificates.candidates import DELTA, NEIGHBOURHOODS
from usps_srm.studies.certificates.certified import Measured
from usps_srm.studies.certificates.edges import edge_features
from usps_srm.theory.certificates import held_out_bound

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


def certify_neighbourhoods(digits: Digits, test_images: np.ndarray) -> Iterator[Measured]:
    """Means over the test images: for each size, and then for each image's best size."""
    sizes = sorted({min(size, len(digits) - 1) for size in NEIGHBOURHOODS})
    X, queries = edge_features(digits.images), edge_features(test_images)
    balls = certify_balls(X, digits.labels, len(digits.classes), queries, sizes, DELTA)
    each = np.arange(len(queries))
    choices = [np.full_like(each, i) for i in range(len(sizes))]
    for choice in (*choices, best := balls.certificate.argmin(axis=0)):
        row = {
            "kind": "local",
            "neighbours": np.array(sizes)[choice].mean(),
            "is_chosen": choice is best,
            "delta": DELTA,
            "candidates": len(sizes) * len(digits.classes),
            "empirical_pct": 100 * balls.empirical[choice, each].mean(),
            "certificate_pct": 100 * balls.certificate[choice, each].mean(),
            "median_certificate_pct": 100 * np.median(balls.certificate[choice, each]),
        }
        yield Measured(row, balls.answer[choice, each][None])
