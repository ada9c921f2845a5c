"""A table with its labels at either end is read rightly or refused."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from usps_srm.common.errors import UserError
from usps_srm.data.dataset import load_files
from usps_srm.data.describe import describe
from usps_srm.data.pixels import to_images
from usps_srm.data.readers import read_examples

DIGITS = load_digits()
SCALES = [lambda x: x, lambda x: x // 8 > 0, lambda x: x / 8 - 1, lambda x: 255 - x * 15]


def random_table(random):
    """Real digits or noise, on some scale, with 2 to 10 classes of uneven sizes."""
    classes = random.choice(10, random.choice([2, 2, 3, 10]), replace=False)
    odds = random.dirichlet(np.full(len(classes), random.choice([1, 50])))
    drawn = np.r_[classes, classes, random.choice(classes, random.choice([8, 40, 150]), p=odds)]
    pixels = DIGITS.data[[random.choice(np.flatnonzero(DIGITS.target == c)) for c in drawn]]
    if is_noise := random.random() < 0.3:
        pixels = random.integers(0, 17, pixels.shape)
    elif random.random() < 0.5:
        pixels = pixels.reshape(-1, 8, 8)[:, 1:7, 1:7].reshape(-1, 36)  # ink in the corners
    ranks = np.unique(drawn, return_inverse=True)[1]
    labels = [drawn, ranks, ranks + 1, drawn + 65, np.array([*"ABCDEFGHIJ"])[drawn]]
    return SCALES[random.integers(4)](pixels) * 1.0, labels[random.integers(5)], is_noise


def test_any_table_is_read_rightly_or_refused(tmp_path):
    random, path, is_read = np.random.default_rng(0), tmp_path / "mine.csv", []
    for _ in range(60):
        pixels, labels, is_noise = random_table(random)
        for end in ("first", "last"):
            table = pd.DataFrame(pixels)
            table.insert(0 if end == "first" else table.shape[1], "it", labels)
            names = [f"v{i}" for i in range(table.shape[1])]
            table.to_csv(path, index=False, header=names if random.random() < 0.5 else False)
            try:
                found, is_refused = read_examples(path, "train"), False
            except UserError as error:
                assert "label_column" in str(error)
                found, is_refused = read_examples(path, "train", label_column=end), True
            assert found.labels == labels.astype(str).tolist()
            np.testing.assert_array_equal(found.pixels.reshape(pixels.shape), pixels)
            if end == "first" and not is_noise and len(labels) > 40:
                is_read.append(not is_refused)
    assert np.mean(is_read) > 0.9


def test_a_table_that_fits_both_readings_is_refused(tmp_path):
    np.savetxt(tmp_path / "mine", np.random.default_rng(0).integers(0, 2, (200, 17)), fmt="%d")
    with pytest.raises(UserError, match="label_column"):
        describe(tmp_path / "mine")
    assert "label in column 1\n" in describe(tmp_path / "mine", None, "first")
    assert "label in column 17\n" in describe(tmp_path / "mine", None, "last")


def test_a_name_picks_among_columns_of_labels(sample, tmp_path):
    table = pd.DataFrame(sample[0]).add_prefix("p").assign(label=sample[1], Hand=[5, 6] * 6)
    table.to_csv(tmp_path / "mine")
    assert read_examples(tmp_path / "mine", "train", label_column="hand").labels == ["5", "6"] * 6
    with pytest.raises(UserError, match="no column named 'foot'"):
        describe(tmp_path / "mine", None, "foot")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("other_end", [[0] * 6, [0, 0.5, 1, 0.25, 1, 1]])
def test_an_end_that_is_constant_or_holds_fractions_is_a_pixel(order, other_end, tmp_path):
    labels, inner = [0, 0, 0, 0, 0, 1], np.eye(6, 15, 5)
    np.savetxt(tmp_path / "mine", np.column_stack([labels, inner, other_end][::order]), "%g")
    assert read_examples(tmp_path / "mine", "train").labels == [*"000001"]


def test_a_test_table_that_cannot_tell_follows_the_training_table(tmp_path):
    table = np.column_stack([DIGITS.data, DIGITS.target])
    np.savetxt(tmp_path / "train", table[:100], "%d")
    np.savetxt(tmp_path / "test", table[100:][DIGITS.target[100:] == 0][:5], "%d")
    with pytest.raises(UserError, match="either end"):
        read_examples(tmp_path / "test", "test")
    test = load_files(tmp_path / "train", tmp_path / "test", None).test
    expected = to_images(DIGITS.data[100:][DIGITS.target[100:] == 0][:5], (0, 16))
    np.testing.assert_array_equal(test.images, expected)
