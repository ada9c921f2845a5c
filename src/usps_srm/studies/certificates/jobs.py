"""Certify machines. They see test images, and no test label."""

import pkgutil
from pathlib import Path

import numpy as np

from usps_srm.common.storage import write_arrays
from usps_srm.data.digits import Digits, load_test_images
from usps_srm.protocol.provenance import commit
from usps_srm.studies.certificates.candidates import SEED
from usps_srm.studies.certificates.certified import MOST_DIGITS, at_random


def certify(
    train: Path,
    test_images: Path,
    split: str,
    function: str,
    arguments: dict[str, int],
    unscored: Path,
) -> None:
    """`function` yields one `Certified` or more."""
    digits, images = at_random(Digits.load(train)), load_test_images(test_images)
    found = list(pkgutil.resolve_name(function)(digits, images[tested(len(images))], **arguments))
    repeats = len(digits) - len(np.unique(digits.rows, axis=0))
    rows = [{"split": split, "repeats": repeats, "commit": commit()} | each.row for each in found]
    write_arrays(unscored, {str(i): each.answers for i, each in enumerate(found)}, {"rows": rows})


def tested(count: int) -> np.ndarray:
    return np.sort(np.random.default_rng(SEED).permutation(count)[:MOST_DIGITS])
