from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.data.digits import Digits, load_test_images
from usps_srm.learners.stored import load_networks
from usps_srm.storage import read_arrays, write_arrays
from usps_srm.studies.local import measure_criteria, measure_sizes

MOST_QUERIES = 2500  # all of USPS's, and a fixed cost on larger sets
QUICK_QUERIES = 400


def run(
    train: Path,
    folds: Path,
    test_images: Path,
    networks: Path,
    grids: dict[str, Any],
    quick: int,
    output: Path,
) -> None:
    """Fit around the test images, in the features of the first seed's network."""
    digits, images = Digits.load(train), load_test_images(test_images)
    most = QUICK_QUERIES if quick else MOST_QUERIES
    rows = np.sort(np.random.default_rng(0).permutation(len(images))[:most])
    fewest = len(digits) - int(np.bincount(read_arrays(folds)[0]["fold"]).max())
    for grid in grids.values():  # as in validation, so that the study shows the table's fits
        grid["neighbours"] = [min(k, fewest) for k in grid["neighbours"]]
    problem = load_networks(networks)[0], digits, images[rows]
    by_size, sizes = measure_sizes(*problem, grids["local_srm"])
    by_criterion, criteria = measure_criteria(*problem, grids["local_srm_pointwise"])
    write_arrays(
        output,
        {"rows": rows, "sizes": by_size, "criteria": by_criterion},
        {"sizes": sizes, "criteria": criteria},
    )
