"""A bound for one batch, from a random part of it that was checked."""

from bisect import bisect_left

from scipy.stats import hypergeom

from usps_srm.guarantees.arguments import chance, count
from usps_srm.guarantees.certificate import Certificate


def audit(errors: int, checked: int, total: int, delta: float = 0.05) -> Certificate:
    """An upper bound on the share of a batch of predictions that is wrong.

    It assumes nothing about where the batch came from, and says nothing about any other batch.

    Parameters
    ----------
    errors : int
        The wrong predictions among those that were checked.
    checked : int
        How many were drawn, at random and without replacement. Fix this number and the model
        before looking at any of them.
    total : int
        The size of the batch, including those that were checked.
    delta : float, default=0.05
        The bound holds with probability 1 - delta.

    Examples
    --------
    >>> from usps_srm.guarantees import audit
    >>> round(audit(errors=6, checked=300, total=2007).risk * 2007)
    75
    """
    errors, checked = count("errors", errors, 0), count("checked", checked, 1)
    total, delta = count("total", total, 1), chance("delta", delta)
    if not errors <= checked <= total:
        raise ValueError(f"Expected errors <= checked <= total, got {errors}, {checked}, {total}.")

    def is_ruled_out(wrong: int) -> bool:
        return hypergeom.cdf(errors, total, wrong, checked) <= delta

    possible = range(errors, errors + total - checked + 1)
    most = possible[bisect_left(possible, True, key=is_ruled_out) - 1]
    subject = f"the error rate in this batch of {total}"
    premise = (
        f"the {checked} checked were drawn from it at random, and that number and the model were "
        "fixed beforehand"
    )
    return Certificate(most / total, errors / checked, checked, delta, subject, premise)
