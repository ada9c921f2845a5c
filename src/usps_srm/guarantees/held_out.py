"""A bound on a fitted model's error, from examples that it has not seen."""

from typing import Any

import numpy as np

from usps_srm.guarantees.arguments import Groups, chance, group_means, group_numbers, mistakes
from usps_srm.guarantees.certificate import Certificate, independence
from usps_srm.theory.certificates import betting_bound, held_out_bound


def certify(model: Any, X: Any, y: Any, groups: Groups = None, delta: float = 0.05) -> Certificate:
    """An upper bound on the error rate of `model`, on new data from the population of `X` and `y`.

    Parameters
    ----------
    model : classifier
        Already fitted. The bound is about this very model: refitting it voids the bound.
    X, y
        Examples, in any form that the model takes, and their labels. They must have played no
        part in training or choosing the model.
    groups : list, default=None
        The writer, patient or site of each example, by any hashable name. The groups are then the
        independent draws, and the bound is on the mean error over new groups, equally weighted.
        The model must have seen no example of these groups.
    delta : float, default=0.05
        The bound holds with probability 1 - delta.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from usps_srm.guarantees import certify
    >>> model = DummyClassifier().fit([[0]], ["a"])
    >>> round(certify(model, [[0]] * 300, ["a"] * 294 + ["b"] * 6).risk, 4)
    0.0391
    """
    delta = chance("delta", delta)
    wrong = mistakes(model, X, y)
    return from_mistakes(
        wrong, None if groups is None else group_numbers(groups, len(wrong)), delta
    )


def from_mistakes(wrong: np.ndarray, groups: np.ndarray | None, delta: float) -> Certificate:
    """`wrong` is (n,), and `groups` comes from `group_numbers`."""
    if groups is None:
        rates, subject = wrong, "the error rate on new examples"
        risk = float(held_out_bound(wrong.sum(), len(wrong), delta))
    else:
        rates, subject = group_means(wrong, groups), "the mean error rate over new groups"
        risk = betting_bound(rates, delta)
    error, n = float(rates.mean()), len(rates)
    # A gambler's early luck can end under the observed error. Raising a bound keeps it true.
    return Certificate(
        max(risk, error), error, n, delta, subject, independence(n, groups is not None)
    )
