import numpy as np
import pytest

from usps_srm.common.errors import UserError
from usps_srm.data.digits import Digits
from usps_srm.protocol.splits import pool, subsample


def numbered(labels, first=0):
    """Each image is its own number."""
    return Digits(first + np.arange(len(labels)).reshape(-1, 1, 1), np.array(labels), tuple("abc"))


def test_pooling_keeps_sizes_and_labels_and_mixes_the_parts():
    train, test = pool(numbered(np.arange(300) % 3), numbered(np.arange(100) % 3, first=300))
    numbers = np.hstack([train.images.ravel(), test.images.ravel()])
    assert (len(train), len(test), sorted(numbers)) == (300, 100, list(range(400)))
    assert np.hstack([train.labels, test.labels]).tolist() == (numbers % 3).tolist()
    assert 10 < np.sum(test.images >= 300) < 40  # a quarter, as in the whole


@pytest.mark.parametrize("seed", range(5))
def test_parts_are_stratified_and_nested(seed):
    rng = np.random.default_rng(seed)
    digits = numbered(rng.choice(3, 500, p=rng.dirichlet([5, 5, 5])))
    smaller = set()
    for size in [*sorted(rng.integers(20, 500, 3)), 500]:
        part = subsample(digits, size)
        assert len(part) == size
        assert abs(np.bincount(part.labels) - np.bincount(digits.labels) * size / 500).max() < 1.5
        assert smaller <= (smaller := set(part.images.ravel()))


def test_a_part_larger_than_the_whole_is_refused():
    with pytest.raises(UserError, match="train_size is 4, but there are only 3"):
        subsample(numbered([0, 1, 2]), 4)
