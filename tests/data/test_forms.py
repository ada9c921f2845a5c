"""Every form of the same digits is read as the same digits."""

import bz2
import csv
import gzip
import itertools
import lzma

import h5py
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import dump_svmlight_file

from usps_srm.data.dataset import decode
from usps_srm.data.describe import describe
from usps_srm.data.readers import read_examples

NAMES = [f"pixel{i}" for i in range(256)]


def read(path, pixel_range=None):
    return decode(read_examples(path, "train"), pixel_range)


def assert_reads_as(path, sample):
    pixels, labels = sample
    digits = read(path).digits
    expected = (pixels / 127.5 - 1).round(3).astype(np.float32).reshape(-1, 16, 16)
    np.testing.assert_array_equal(digits.images, expected)
    assert [digits.classes[label] for label in digits.labels] == [str(label) for label in labels]


def frame(sample, names=NAMES):
    table = pd.DataFrame(sample[0] / 255, columns=names)
    table.insert(0, "label", sample[1])
    return table


TABLES = {
    "pandas": lambda t: t.to_csv(),
    "index saved twice": lambda t: t.reset_index(names="Unnamed: 0").to_csv(),
    "repeating index": lambda t: t.set_axis([0, 1, 2, 3] * 3).to_csv(),
    "index without header": lambda t: t.to_csv(header=False),
    "numbered columns": lambda t: t.set_axis(range(257), axis=1).to_csv(index=False),
    "numbered columns and index": lambda t: t.set_axis(range(257), axis=1).to_csv(),
    "joined label": lambda t: t.set_axis([0, *range(256)], axis=1).to_csv(index=False),
    "label last": lambda t: t[[*NAMES, "label"]].rename(columns={"label": "LABEL"}).to_csv(),
    "sorted columns": lambda t: t.sort_index(axis=1).to_csv(index=False),
    "file names": lambda t: t.assign(file="a.png").to_csv(index=False),
    "R write.csv2": lambda t: t.to_csv(sep=";", decimal=",", quoting=csv.QUOTE_NONNUMERIC),
    "R write.table": lambda t: t.to_csv(sep=" ", index_label=False),
    "quoted decimal commas": lambda t: t.to_csv(decimal=",", index=False),
    "padded commas": lambda t: t.to_csv(index=False).replace(",", ", "),
    "trailing commas": lambda t: t.to_csv(index=False).replace("\n", ",,\n"),
    "numpy header": lambda t: "# " + t.to_csv(sep=" ", index=False),
    "two files joined": lambda t: t[:5].to_csv() + t[5:].to_csv(),
    "title in brackets": lambda t: "[[My digits]]\n" + t.to_csv(index=False),
    "ESL": lambda t: t.astype(float).to_csv(sep=" ", index=False, header=False),
}


def test_a_label_column_joined_last_leaves_a_header_and_not_a_digit(sample, tmp_path):
    joined = pd.concat([pd.DataFrame(sample[0]), pd.Series(sample[1])], axis=1)
    joined.to_csv(tmp_path / "data", index=False)
    examples = read_examples(tmp_path / "data", "train", label_column="last")
    np.testing.assert_array_equal(examples.pixels.reshape(-1, 256), sample[0])


@pytest.mark.parametrize("form", TABLES)
def test_tables(form, sample, tmp_path):
    (tmp_path / "data").write_text(TABLES[form](frame(sample)))
    assert_reads_as(tmp_path / "data", sample)


@pytest.mark.parametrize("seed", range(60))
def test_random_mixtures_of_spreadsheet_habits(seed, sample, tmp_path):
    pick = np.random.default_rng(seed).choice
    separator, decimal = pick([",.", ";,", ";.", "\t.", "\t,"])
    lines = frame(sample, pick([NAMES, range(256)]).tolist()).to_csv(
        sep=separator,
        decimal=decimal,
        index=bool(pick(2)),
        header=bool(pick(2)),
        quoting=int(pick([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
    lines = lines.splitlines()
    lines.insert(pick(len(lines)), pick(["", " ", separator * 256]))
    lines.insert(0, pick(["", "Digits, batch 2; scanned", "2024", "Ziffern" + separator * 256]))
    text = pick(["\n", "\r\n", "\r"]).join(lines) + pick(["", "\n"])
    compress = pick([bytes, gzip.compress, bz2.compress, lzma.compress])
    (tmp_path / "data").write_bytes(compress(text.encode(pick(["utf-8", "utf-8-sig"]))))
    assert_reads_as(tmp_path / "data", sample)


def test_a_zipped_table(sample, tmp_path):
    frame(sample).to_csv(tmp_path / "data.zip")
    assert_reads_as(tmp_path / "data.zip", sample)


@pytest.mark.parametrize("zero_based", [False, True])
def test_dense_libsvm(zero_based, sample, tmp_path):
    dump_svmlight_file(sample[0] / 127.5 - 1, sample[1], f"{tmp_path}/data", zero_based=zero_based)
    assert_reads_as(tmp_path / "data", sample)


def test_sparse_libsvm_is_padded_with_a_warning(sample, tmp_path):
    dump_svmlight_file(sample[0].astype(float), sample[1], f"{tmp_path}/data", zero_based=False)
    assert_reads_as(tmp_path / "data", sample)
    assert "last 17 pixels" in read(tmp_path / "data").warnings[0]


@pytest.mark.parametrize(
    "keys", ["images labels", "X y", "arr_0 arr_1", "x_train y_train", "trainX trainY"]
)
def test_npz(keys, sample, tmp_path):
    arrays = sample[0].reshape(-1, 16, 16, 1), sample[1][:, None]
    np.savez_compressed(tmp_path / "data.npz", **dict(zip(keys.split(), arrays, strict=True)))
    assert_reads_as(tmp_path / "data.npz", sample)


def test_one_hot_labels(sample, tmp_path):
    np.savez(tmp_path / "data.npz", x=sample[0], y=np.eye(3)[sample[1]])
    assert_reads_as(tmp_path / "data.npz", sample)


def test_hdf5_with_text_labels(sample, tmp_path):
    with h5py.File(tmp_path / "data.h5", "w") as file:
        file["data"], file["target"] = sample[0] / 255, [str(label) for label in sample[1]]
    assert_reads_as(tmp_path / "data.h5", sample)


def black_ink_on_nothing(grey):
    return Image.fromarray(np.dstack([0 * grey] * 3 + [grey]))


PICTURES = {
    "light on dark": Image.fromarray,
    "dark on light": lambda grey: Image.fromarray(255 - grey).convert("RGB"),
    "16 bits": lambda grey: Image.fromarray(grey.astype(np.uint16) * 257),
    "transparent": black_ink_on_nothing,
}


def save_folder(folder, sample, pictures):
    for row, (pixels, label) in enumerate(zip(*sample, strict=True)):
        (folder / str(label)).mkdir(exist_ok=True)
        next(pictures)(pixels.reshape(16, 16)).save(folder / str(label) / f"{row}.png")
    by_class = np.argsort(sample[1], kind="stable")
    return sample[0][by_class], sample[1][by_class]


@pytest.mark.parametrize("kind", PICTURES)
def test_image_folders(kind, sample, tmp_path):
    expected = save_folder(tmp_path, sample, itertools.repeat(PICTURES[kind]))
    (tmp_path / "0" / ".DS_Store").write_bytes(b"\0")
    assert_reads_as(tmp_path, expected)
    is_inverted = any("inverted" in warning for warning in read(tmp_path).warnings)
    assert is_inverted == (kind in ("dark on light", "transparent"))


def test_a_given_range_turns_inversion_off(sample, tmp_path):
    save_folder(tmp_path, sample, itertools.repeat(PICTURES["dark on light"]))
    assert (read(tmp_path, (0, 255)).digits.images[:, 0] == 1).all()


def test_a_folder_may_mix_sizes(sample, tmp_path):
    sizes = [Image.fromarray, lambda grey: Image.fromarray(np.kron(grey, np.ones((3, 3), "u1")))]
    pixels, _ = save_folder(tmp_path, sample, itertools.cycle(sizes))
    means = read(tmp_path).digits.images.mean(axis=(1, 2))
    np.testing.assert_allclose(means, pixels.mean(axis=1) / 127.5 - 1, atol=0.01)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["10", "2.0000", "-1", "2"], ("-1", "2", "10")),
        (["b", "007", "10", "=1+1"], ("007", "10", "=1+1", "b")),
        (["#", "a, b", "\u00e9", "e\u0301"], ("#", "a, b", "\u00e9")),
    ],
)
def test_classes(labels, classes, sample, tmp_path):
    frame((sample[0], labels * 3)).to_csv(tmp_path / "data", index=False)
    assert read(tmp_path / "data").digits.classes == classes


def test_a_mistyped_label_is_pointed_out(sample, tmp_path):
    frame((sample[0], ["cat", "dog"] * 5 + ["Cat", "Cat"])).to_csv(tmp_path / "data")
    assert "row 12: the class 'Cat' differs" in read(tmp_path / "data").warnings[0]


def test_the_description_follows_content_not_form(sample, tmp_path):
    frame(sample).to_csv(tmp_path / "a.csv")
    np.savez(tmp_path / "same.npz", x=sample[0], y=sample[1])
    np.savez(tmp_path / "other.npz", x=sample[0], y=sample[1][::-1])
    text, same, other = (describe(tmp_path / name) for name in ("a.csv", "same.npz", "other.npz"))
    for fact in ("Rows:        12", "16x16", "0 to 1 ", "Classes:     3", "  2: 4"):
        assert fact in text
    assert text.split()[-1] == same.split()[-1] != other.split()[-1]
