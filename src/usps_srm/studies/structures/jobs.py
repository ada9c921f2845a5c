"""Fit the structures' own machines. They see test images, and no test label."""

from pathlib import Path

from usps_srm.data.digits import Digits, load_folds, load_test_images
from usps_srm.studies.structures.architecture import architecture_structure
from usps_srm.studies.structures.elements import make_splits, save_unscored
from usps_srm.studies.structures.linear_machines import (
    commonest_pair,
    linear_smoothing_structure,
    linear_weight_decay_structure,
    margin_structure,
)


def fit_structures(
    train: Path, folds: Path, test_images: Path, most_folds: int, unscored: Path
) -> None:
    """Fit the structures that have machines of their own, and pick an element of each."""
    digits, images, fold = Digits.load(train), load_test_images(test_images), load_folds(folds)
    pair = commonest_pair(digits.labels)
    all_classes = make_splits(digits, fold, images, range(len(digits.classes)), most_folds)
    two_classes = make_splits(digits, fold, images, pair, most_folds)
    structures = [
        architecture_structure(all_classes, epochs=40),
        margin_structure(two_classes, pair),
        linear_weight_decay_structure(two_classes, pair),
        linear_smoothing_structure(two_classes, pair),
    ]
    save_unscored(unscored, structures, digits.classes)
