"""PAC-Bayes certificates: along section 8's three structures, and with a learnt prior."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import torch

from usps_srm.data.digits import Digits
from usps_srm.studies.certificates.candidates import (
    DELTA,
    DRAWS,
    ELEMENTS,
    MONTE_CARLO_SHARE,
    PRIOR_GAMMA,
    SEED,
    Element,
)
from usps_srm.studies.certificates.certified import (
    Certified,
    by_held_out,
    halves,
    in_first,
    independent_digits,
    paper_bound,
)
from usps_srm.studies.certificates.noisy_network import NoisyNetwork, train
from usps_srm.studies.edges import edge_features
from usps_srm.theory.bounds import guaranteed_risk
from usps_srm.theory.capacity import effective_capacity
from usps_srm.theory.certificates import monte_carlo_bound, pac_bayes_bound

TEST_DRAWS = 20
PROXY_GAMMA = 1e-4  # at which the smoothed features' effective capacity is taken


def certificate(wrong: np.ndarray, kl: float, delta: float) -> float:
    """`wrong` is (draws, n), and each of its entries comes from weights of its own."""
    nu = monte_carlo_bound(wrong.mean(), wrong.size, MONTE_CARLO_SHARE * delta)
    return float(pac_bayes_bound(nu, kl, wrong.shape[1], (1 - MONTE_CARLO_SHARE) * delta))


def certify_structures(digits: Digits, test_images: np.ndarray, steps: int) -> Iterator[Certified]:
    """Every element, on all digits, from a prior that saw none. All hold at once."""

    @cache
    def features(sigma: float) -> tuple[np.ndarray, np.ndarray]:
        return edge_features(digits.images, sigma), edge_features(test_images, sigma)

    torch.manual_seed(SEED)
    y, classes, held = digits.labels, len(digits.classes), in_first(1 / 3, digits)
    for element in ELEMENTS:
        X, test_X = features(element.sigma)
        prior = NoisyNetwork([X.shape[1], *filter(None, [element.hidden]), classes])
        posterior = train(prior, X, y, steps, element.gamma)
        found = _certify("noisy_network", posterior, prior, X, digits, test_X, len(ELEMENTS))
        # The two other ways to pick an element. They touch no certificate.
        refit = train(prior, X[~held], y[~held], steps, element.gamma)
        validation_error = np.mean(refit.answers(X[held], TEST_DRAWS) != y[held])
        h = _capacity(element, posterior, X, classes)
        yield replace(
            found,
            setting=f"{element.hidden or 'no'} hidden units, sigma={element.sigma:g}",
            more={
                "structure": element.structure,
                "parameter": element.parameter,
                "element": element.value,
                "is_trained_on_bound": element.gamma is None,
                "validation_error_pct": 100 * validation_error,
                "h": h,
                "guaranteed_risk_pct": 100 * float(guaranteed_risk(h, len(y), found.empirical)),
            },
        )


def certify_learnt_prior(
    digits: Digits, test_images: np.ndarray, steps: int
) -> Iterator[Certified]:
    """The prior learns from one half. The other certifies a posterior, and the prior's mean."""
    torch.manual_seed(SEED)
    seen, unseen = halves(digits)
    seen_X, X, test_X = map(edge_features, (seen.images, unseen.images, test_images))
    blank = NoisyNetwork([X.shape[1], len(digits.classes)])
    prior = train(blank, seen_X, seen.labels, steps, PRIOR_GAMMA)
    posterior = train(prior, X, unseen.labels, steps)
    yield _certify("noisy_network_learnt_prior", posterior, prior, X, unseen, test_X)
    yield by_held_out(
        "mean_of_learnt_prior",
        SimpleNamespace(predict=prior.mean_answers),
        X,
        unseen,
        test_X,
        paper_bound=paper_bound(prior.weight_count, prior.mean_answers(seen_X) != seen.labels),
    )


def _certify(
    machine: str,
    posterior: NoisyNetwork,
    prior: NoisyNetwork,
    X: np.ndarray,
    digits: Digits,
    test_X: np.ndarray,
    candidates: int = 1,
) -> Certified:
    wrong, kl = posterior.answers(X, DRAWS) != digits.labels, max(0.0, posterior.kl(prior).item())
    return Certified(
        kind="pac_bayes",
        machine=machine,
        n=len(digits),
        premise=independent_digits(digits),
        empirical=wrong.mean(),
        complexity=kl,
        candidates=candidates,
        certificate=certificate(wrong, kl, DELTA / candidates),
        paper_bound=paper_bound(posterior.weight_count, wrong),
        answers=posterior.answers(test_X, TEST_DRAWS),
    )


def _capacity(element: Element, network: NoisyNetwork, X: np.ndarray, classes: int) -> float:
    """The proxies for h of the `structures` study."""
    if element.hidden:
        return network.weight_count
    return classes * (1 + effective_capacity(X - X.mean(axis=0), element.gamma or PROXY_GAMMA))
