"""The `local` study's fits. They see test images, and no test label."""

from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.common.storage import write_arrays
from usps_srm.data.digits import Digits, as_rows, load_folds, load_test_images
from usps_srm.protocol.fits import Fits
from usps_srm.protocol.folds import fewest_rows
from usps_srm.protocol.trials import restore
from usps_srm.studies.local.balls import measure_sizes
from usps_srm.studies.local.measurements import measure_criteria


def study_local(
    train: Path,
    folds: Path,
    test_images: Path,
    networks: Path,
    grid: dict[str, list[Any]],
    queries: int,
    unscored: Path,
) -> None:
    """Fit around the test images. The criteria use the features of the first seed's network."""
    digits, images, fold = Digits.load(train), load_test_images(test_images), load_folds(folds)
    rows = np.sort(np.random.default_rng(0).permutation(len(images))[:queries])
    # As in validation, so that the study shows the table's fits.
    grid = grid | {"neighbours": [min(k, fewest_rows(fold)) for k in grid["neighbours"]]}
    features = restore(Fits.load(networks), 0).transform
    problem = features(digits.rows), digits.labels, features(as_rows(images[rows]))
    by_size, sizes = measure_sizes(digits, images[rows])
    by_criterion, criteria = measure_criteria(*problem, grid)
    arrays = {"rows": rows, "sizes": by_size, "criteria": by_criterion}
    write_arrays(unscored, arrays, {"sizes": sizes, "criteria": criteria})
