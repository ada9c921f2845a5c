"""Guaranteed risks that need no VC dimension, and hold for any number of classes.

Each holds with probability `1 - delta` over `n` independent examples, for the distribution that
they came from. To choose among G machines, divide `delta` by G. Risks are fractions, and all
arguments broadcast.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv, betaln, rel_entr, xlog1py, xlogy

from usps_srm.theory._arguments import chance, count_among, fraction, not_negative, positive

__all__ = [
    "compression_bound",
    "held_out_bound",
    "kl_inverse",
    "monte_carlo_bound",
    "pac_bayes_bound",
]

HALVINGS = 60  # of the unit interval: finer than a float


def held_out_bound(errors: ArrayLike, n: ArrayLike, delta: ArrayLike = 0.05) -> np.ndarray:
    """Clopper and Pearson's, for one machine that saw none of the `n` examples."""
    k, n = count_among("errors", errors, n)
    return np.where(k < n, betaincinv(k + 1, n - k, 1 - chance("delta", delta)), 1.0)


def pac_bayes_bound(
    nu: ArrayLike, kl: ArrayLike, n: ArrayLike, delta: ArrayLike = 0.05
) -> np.ndarray:
    """Seeger's and Maurer's, for a machine that draws new weights from its posterior each time.

    `nu` is its expected training error, and `kl` the posterior's divergence, in nats, from a
    prior that saw none of the `n` examples. It holds for all posteriors at once.
    """
    n = positive("n", n)
    price = np.log(2 * np.sqrt(n) / chance("delta", delta))
    return kl_inverse(nu, (not_negative("kl", kl) + price) / n)


def monte_carlo_bound(nu: ArrayLike, draws: ArrayLike, delta: ArrayLike = 0.05) -> np.ndarray:
    """Chernoff's, on the expectation of which `nu` is the mean over independent `draws` in [0, 1].

    Examples that share one draw of the weights count as one.
    """
    return kl_inverse(nu, -np.log(chance("delta", delta)) / positive("draws", draws))


def compression_bound(picked: ArrayLike, n: ArrayLike, delta: ArrayLike = 0.05) -> np.ndarray:
    """Campi and Garatti's, for a machine that Pick-to-Learn fitted on `picked` of the examples.

    It is the root e > k/n of delta P[B > k] = e n P[B = k], where B is Binomial(n, e).
    """
    k, n = count_among("picked", picked, n)
    delta = chance("delta", delta)

    def is_under(e: np.ndarray) -> np.ndarray:
        log_choices = -np.log(n + 1) - betaln(k + 1, n - k + 1)
        at_k = np.exp(log_choices + xlogy(k, e) + xlog1py(n - k, -e))
        return (k == n) | (delta * betainc(k + 1, n - k, e) <= e * n * at_k)

    return _largest(is_under, k / n)


def kl_inverse(nu: ArrayLike, most: ArrayLike) -> np.ndarray:
    """The largest p with nu ln(nu / p) + (1 - nu) ln((1 - nu) / (1 - p)) <= `most`."""
    q, most = fraction("nu", nu), not_negative("most", most)
    return _largest(lambda p: rel_entr(q, p) + rel_entr(1 - q, 1 - p) <= most, q)


def _largest(is_under: Callable[[np.ndarray], np.ndarray], low: np.ndarray) -> np.ndarray:
    """Bisects from `low` to 1, and gives the upper end, so that a bound errs on the safe side."""
    high = np.ones_like(low)
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        under = is_under(middle)
        low, high = np.where(under, middle, low), np.where(under, high, middle)
    return high
