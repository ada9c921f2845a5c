"""Section 8, second and third structures, read off the networks that validation has trained.

A network's VC dimension is unknown. The proxies treat each output as a linear machine.
"""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from usps_srm.data.digits import Digits, load_folds, load_test_images
from usps_srm.estimators import LeNetClassifier
from usps_srm.estimators.networks.smoothing import smooth
from usps_srm.protocol.fits import Fits
from usps_srm.protocol.trials import restore
from usps_srm.studies.structures.elements import (
    Machine,
    Split,
    Structure,
    sample_rows,
    save_unscored,
)
from usps_srm.theory.bounds import empirical_risk
from usps_srm.theory.capacity import effective_capacity

SPECTRUM_DIGITS = 2000  # enough to estimate some 200 eigenvalues
PIXEL_GAMMA = 0.01  # without any decay, a blur would remove no dimension

FoldNetworks = Mapping[float, Sequence[LeNetClassifier]]  # for each element, one for each split


def load_elements(validated: Sequence[Path], parameter: str, folds: Sequence[int]) -> FoldNetworks:
    """These folds' networks by their `parameter`. Plain backpropagation's count as its value 0."""
    networks: dict[float, dict[int, LeNetClassifier]] = {}
    diverged = set()
    for fits in map(Fits.load, validated):
        value = float(fits.record.settings[0].get(parameter, 0))
        networks.setdefault(value, {}).update({k: restore(fits, k) for k in fits.trials})
        if any(map(fits.has_diverged, fits.trials)):
            diverged.add(value)
    for value in sorted(diverged):
        print(f"Warning: {parameter}={value:g} diverged, so it is left out.", file=sys.stderr)
        del networks[value]
    return {value: [by_fold[k] for k in folds] for value, by_fold in networks.items()}


def weight_decay_structure(networks: FoldNetworks, splits: Sequence[Split]) -> Structure:
    def machine(gamma: float, network: LeNetClassifier, split: Split) -> Machine:
        h = _capacity_of_outputs(network.transform(_some_images(split)), gamma, split)
        return _evaluate(network, split, h)

    return Structure(
        name="weight_decay",
        parameter="gamma",
        h_kind="proxy",
        h_method="classes x effective capacity of the last hidden layer at this gamma",
        classes=range(len(splits[0].fit.classes)),
        elements={
            gamma: [machine(gamma, *fold) for fold in zip(networks[gamma], splits, strict=True)]
            for gamma in sorted(networks, reverse=True)
        },
    )


def smoothing_structure(networks: FoldNetworks, splits: Sequence[Split]) -> Structure:
    def machine(sigma: float, network: LeNetClassifier, split: Split) -> Machine:
        h = _capacity_of_outputs(smooth(_some_images(split), sigma), PIXEL_GAMMA, split)
        return _evaluate(network, split, h)

    return Structure(
        name="smoothing",
        parameter="sigma",
        h_kind="proxy",
        h_method=f"classes x effective capacity of the smoothed pixels at gamma {PIXEL_GAMMA}",
        classes=range(len(splits[0].fit.classes)),
        elements={
            sigma: [machine(sigma, *fold) for fold in zip(networks[sigma], splits, strict=True)]
            for sigma in sorted(networks, reverse=True)
        },
    )


def _some_images(split: Split) -> np.ndarray:
    return split.fit.images[sample_rows(np.arange(len(split.fit)), SPECTRUM_DIGITS)]


def _capacity_of_outputs(inputs: np.ndarray, gamma: float, split: Split) -> float:
    with_bias = np.column_stack([inputs.reshape(len(inputs), -1), np.ones(len(inputs))])
    return len(split.fit.classes) * effective_capacity(with_bias, gamma)


def _evaluate(network: LeNetClassifier, split: Split, h: float) -> Machine:
    def error(digits: Digits) -> float:
        return float(empirical_risk(digits.labels, network.predict(digits.images)))

    test_predictions = network.predict(split.test_images)
    return Machine(h, len(split.fit), error(split.fit), error(split.held_out), test_predictions)


def measure_network_structures(
    train: Path,
    folds: Path,
    test_images: Path,
    weight_decay: list[Path],
    smoothing: list[Path],
    most_folds: int,
    unscored: Path,
) -> None:
    """Measure the networks in these outputs of `validate`, and pick each structure's element."""
    digits, images, fold = Digits.load(train), load_test_images(test_images), load_folds(folds)
    numbers = range(min(most_folds, fold.max() + 1))
    splits = [Split(digits.take(fold != k), digits.take(fold == k), images) for k in numbers]
    structures = []
    if networks := load_elements(weight_decay, "gamma", numbers):
        structures.append(weight_decay_structure(networks, splits))
    if networks := load_elements(smoothing, "sigma", numbers):
        structures.append(smoothing_structure(networks, splits))
    save_unscored(unscored, structures, digits.classes)
