"""Three structures on linear rules for two classes: the setting that the bounds are proved for."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.fft import dctn
from sklearn.linear_model import RidgeClassifier
from sklearn.svm import LinearSVC

from usps_srm.data.digits import SIDE, Digits, as_rows
from usps_srm.studies.structures.classifiers import fit_machine
from usps_srm.studies.structures.elements import Machine, Split, Structure
from usps_srm.theory.bounds import empirical_risk
from usps_srm.theory.capacity import effective_capacity, enclosing_ball, margin_capacity

MARGINS = (8, 6, 5, 4, 3, 2, 1.5, 1, 0.5)  # pixels lie in [-1, 1], so R is at most 16
SVM_PENALTIES = np.logspace(-2.5, 2.5, 11)  # C times n
GAMMAS = (1000, 300, 100, 30, 10, 3, 1, 0.1, 0.01, 0.001)
FREQUENCIES = (1, 2, 3, 4, 6, 8, 12, 16)


def commonest_pair(labels: np.ndarray) -> list[int]:
    """The two classes with the most training digits, where the bound has its best chance."""
    return sorted(np.argsort(-np.bincount(labels), kind="stable")[:2].tolist())


def margin_structure(splits: Sequence[Split], pair: Sequence[int]) -> Structure:
    machines = [_margin_machines(split) for split in splits]  # (splits, margins)
    return Structure(
        name="margin",
        parameter="margin",
        h_kind="bound",
        h_method="radius-margin bound; digits inside the margin count as training errors",
        classes=pair,
        elements={margin: [row[i] for row in machines] for i, margin in enumerate(MARGINS)},
        rule="first_rise",
    )


def linear_weight_decay_structure(splits: Sequence[Split], pair: Sequence[int]) -> Structure:
    def fit(gamma: float, split: Split) -> Machine:
        inputs = _exact_pixels(split.fit.images)
        h = effective_capacity(inputs - inputs.mean(axis=0), gamma) + 1  # the bias is free
        ridge = RidgeClassifier(alpha=gamma * len(inputs))  # it sums the errors that we average
        return fit_machine(ridge, split, h, _exact_pixels)

    return Structure(
        name="linear_weight_decay",
        parameter="gamma",
        h_kind="proxy",
        h_method="effective capacity of the pixels at this gamma, plus 1",
        classes=pair,
        elements={gamma: [fit(gamma, split) for split in splits] for gamma in GAMMAS},
    )


def linear_smoothing_structure(splits: Sequence[Split], pair: Sequence[int]) -> Structure:
    """Smoothing by a sharp low-pass filter, which unlike a blur removes whole dimensions."""

    def fit(count: int, split: Split) -> Machine:
        least_squares = RidgeClassifier(alpha=1e-3)  # just enough for fewer digits than inputs
        inputs = partial(lowest_frequencies, count=count)
        return fit_machine(least_squares, split, count**2 + 1, inputs)

    return Structure(
        name="linear_smoothing",
        parameter="frequencies kept along each side",
        h_kind="bound",
        h_method="number of inputs plus 1",
        classes=pair,
        elements={count: [fit(count, split) for split in splits] for count in FREQUENCIES},
    )


def lowest_frequencies(images: np.ndarray, count: int) -> np.ndarray:
    """The first count x count cosine coefficients. The basis owes nothing to the sample."""
    return _exact_pixels(dctn(images, axes=(1, 2), norm="ortho")[:, :count, :count])


def _margin_machines(split: Split) -> list[Machine]:
    """For each margin, the soft-margin SVM that leaves the fewest digits short of it."""
    centre, radius = enclosing_ball(as_rows(split.fit.images))
    inputs, labels = as_rows(split.fit.images) - centre, split.fit.labels
    svms = [LinearSVC(C=c / len(labels), dual=False).fit(inputs, labels) for c in SVM_PENALTIES]
    signs = np.where(labels == labels.max(), 1, -1)
    outputs = np.array([signs * svm.decision_function(inputs) for svm in svms])  # (svms, n)
    norms = np.array([np.linalg.norm(svm.coef_) for svm in svms])

    def machine(margin: float) -> Machine:
        margin_errors = np.mean(outputs <= margin * norms[:, None], axis=1)
        svm = svms[margin_errors.argmin()]
        return Machine(
            h=margin_capacity(radius, margin, SIDE**2),
            n=len(labels),
            train_error=margin_errors.min(),
            validation_error=_error(svm, centre, split.held_out),
            test_predictions=svm.predict(as_rows(split.test_images) - centre),
        )

    return [machine(margin) for margin in MARGINS]


def _error(svm: LinearSVC, centre: np.ndarray, digits: Digits) -> float:
    return float(empirical_risk(digits.labels, svm.predict(as_rows(digits.images) - centre)))


def _exact_pixels(images: np.ndarray) -> np.ndarray:
    """In double precision, which the normal equations need when the decay is slight."""
    return as_rows(images).astype(float)
