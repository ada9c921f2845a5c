from pathlib import Path

from usps_srm.data.digits import Digits, load_test_images
from usps_srm.storage import read_arrays
from usps_srm.studies.network_structures import (
    load_elements,
    smoothing_structure,
    weight_decay_structure,
)
from usps_srm.studies.structures import Split, most_folds, save_unscored


def run(
    train: Path,
    folds: Path,
    test_images: Path,
    weight_decay: list[Path],
    smoothing: list[Path],
    quick: int,
    output: Path,
) -> None:
    """Measure the networks in these outputs of `validate`, and pick each structure's element."""
    digits, images = Digits.load(train), load_test_images(test_images)
    fold = read_arrays(folds)[0]["fold"]
    numbers = range(min(most_folds(quick), fold.max() + 1))
    splits = [Split(digits.take(fold != k), digits.take(fold == k), images) for k in numbers]
    structures = []
    if networks := load_elements(weight_decay, "gamma", numbers):
        structures.append(weight_decay_structure(networks, splits))
    if networks := load_elements(smoothing, "sigma", numbers):
        structures.append(smoothing_structure(networks, splits))
    save_unscored(output, structures, digits.classes)
