from pathlib import Path

from usps_srm.data.digits import Digits, load_test_images
from usps_srm.storage import read_arrays
from usps_srm.studies.architecture import architecture_structure
from usps_srm.studies.linear_machines import (
    commonest_pair,
    linear_smoothing_structure,
    linear_weight_decay_structure,
    margin_structure,
)
from usps_srm.studies.structures import make_splits, most_folds, save_unscored


def run(train: Path, folds: Path, test_images: Path, quick: int, output: Path) -> None:
    """Fit the structures that have machines of their own, and pick an element of each."""
    digits, images = Digits.load(train), load_test_images(test_images)
    fold = read_arrays(folds)[0]["fold"]
    pair = commonest_pair(digits.labels)
    all_classes = make_splits(digits, fold, images, range(len(digits.classes)), most_folds(quick))
    two_classes = make_splits(digits, fold, images, pair, most_folds(quick))
    structures = [
        architecture_structure(all_classes, epochs=40),
        margin_structure(two_classes, pair),
        linear_weight_decay_structure(two_classes, pair),
        linear_smoothing_structure(two_classes, pair),
    ]
    save_unscored(output, structures, digits.classes)
