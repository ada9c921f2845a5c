"""IDX, MATLAB and ARFF files hold the same digits as a plain table."""

import bz2
import gzip
import io
import struct

import h5py
import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_array

from usps_srm.common.errors import UserError
from usps_srm.data.dataset import decode, fingerprint, load_files
from usps_srm.data.fellows import idx_fellows
from usps_srm.data.readers import read_examples, read_images
from usps_srm.data.readers.folder import open_picture

PACKERS = [bytes, gzip.compress, bz2.compress]


def print_of(path, pixel_range=None, **options):
    return fingerprint(decode(read_examples(path, "train", **options), pixel_range).digits)


@pytest.fixture
def plain(sample, tmp_path):
    np.savetxt(tmp_path / "plain.csv", np.column_stack(sample[::-1]), fmt="%d", delimiter=",")
    return print_of(tmp_path / "plain.csv")


def idx(array, code=8, kind="u1"):
    head = struct.pack(f">2xBB{array.ndim}I", code, array.ndim, *array.shape)
    return head + array.astype(kind).tobytes()


@pytest.mark.parametrize("pack", PACKERS)
@pytest.mark.parametrize(
    "names",
    [
        "train-images-idx3-ubyte train-labels-idx1-ubyte",
        "t10k-images.idx3-ubyte.gz t10k-labels.idx1-ubyte",
        "emnist-digits-test-images-idx3-ubyte emnist-digits-test-labels-idx1-ubyte.bz2",
        "Images.idx Labels.idx",
        "train_x.bin train_y.bin",
        "mine.idx3 mine.idx1",
    ],
)
def test_idx_by_either_name(names, pack, sample, plain, tmp_path):
    images, labels = (tmp_path / name for name in names.split())
    images.write_bytes(pack(idx(sample[0].reshape(-1, 16, 16))))
    labels.write_bytes(pack(idx(sample[1])))
    (tmp_path / "other-labels-idx1-ubyte").write_bytes(idx(sample[1][::-1]))
    assert print_of(images) == print_of(labels) == plain
    assert (idx_fellows(images), idx_fellows(labels)) == ([labels], [images])


def test_idx_of_wider_types(sample, plain, tmp_path):
    (tmp_path / "images").write_bytes(idx(sample[0] / 255, 14, ">f8"))
    (tmp_path / "labels").write_bytes(idx(sample[1], 12, ">i4"))
    assert print_of(tmp_path / "images") == plain


def test_idx_faults(sample, tmp_path):
    images, labels = tmp_path / "images", tmp_path / "labels"
    labels.write_bytes(idx(sample[1][:-1]))
    with pytest.raises(UserError, match="only IDX labels"):
        print_of(labels)
    images.write_bytes(idx(sample[0]))
    with pytest.raises(UserError, match="12 images but 11 labels"):
        print_of(images)
    labels.write_bytes(idx(sample[1])[:-1])
    with pytest.raises(UserError, match="labels is truncated"):
        print_of(images)
    labels.unlink()
    with pytest.raises(UserError, match=r"has no labels.*IDX"):
        print_of(images)


def stacked(x):
    return np.dstack(x.reshape(-1, 16, 16))


LAYOUTS = {
    "usual names": lambda x, y: {"fea": x, "gnd": y[:, None], "trainIdx": np.arange(5)},
    "other names": lambda x, y: {"A": x / 255, "b": y.astype(float), "side": 16},
    "an image a column": lambda x, y: {"data": x.T, "label": y[None]},
    "an image a page": lambda x, y: {"digits": stacked(x), "truth": y},
    "pages of one channel": lambda x, y: {"X": stacked(x)[:, :, None], "y": y[:, None]},
    "signs": lambda x, y: {"train_patterns": x.T, "train_labels": 2 * np.eye(3)[y].T - 1},
    "sparse": lambda x, y: {"X": csc_array(x.astype(float)), "Y": y},
    "struct": lambda x, y: {"set": {"images": x, "labels": y, "writers": y[::-1]}},
    "cells of text": lambda x, y: {"X": x, "y": y.astype(str).astype(object), "about": "digits"},
    "a test part": lambda x, y: {"X": x, "y": y, "Xtest": x[:4], "ytest": y[:4]},
    "both parts": lambda x, y: {"Xtr": x, "Ytr": y, "Xte": x[:4], "Yte": y[:4]},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_matlab(layout, sample, plain, tmp_path):
    for pack in PACKERS:
        savemat(file := io.BytesIO(), LAYOUTS[layout](*sample), do_compression=pack is bytes)
        (tmp_path / "mine").write_bytes(pack(file.getvalue()))
        assert print_of(tmp_path / "mine") == plain
    assert read_images(tmp_path / "mine").has_test_part == ("part" in layout)


@pytest.mark.parametrize("layout", ["usual names", "an image a column", "an image a page"])
def test_matlab_7_3_is_hdf5_with_reversed_axes(layout, sample, plain, tmp_path):
    with h5py.File(tmp_path / "mine", "w", userblock_size=512) as file:
        for key, array in LAYOUTS[layout](*sample).items():
            file[key] = np.atleast_2d(array).T
    with (tmp_path / "mine").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\x02IM")
    assert print_of(tmp_path / "mine") == plain


@pytest.mark.parametrize("shape", [(1, 12), (12, 1)])
def test_matlab_7_3_characters_are_text(shape, sample, tmp_path):
    with h5py.File(tmp_path / "mine", "w", userblock_size=512) as file:
        file["X"], file["y"] = sample[0].T, np.reshape([*b"678" * 4], shape).astype(np.uint16)
        file["y"].attrs["MATLAB_class"] = np.bytes_("char")
    with (tmp_path / "mine").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\x02IM")
    assert read_examples(tmp_path / "mine", "train").labels == [*"678" * 4]


def test_no_array_of_images_is_dropped_silently(sample, tmp_path):
    (x, y), file = sample, tmp_path / "mine.npz"
    np.savez(file, X=x[:6], y=y[:6], Xtest=x[6:9], ytest=y[6:9], Xval=x[9:], yval=y[9:])
    data = load_files(file, None, None)
    assert (len(data.train), len(data.test)) == (6, 3)
    assert "left out the images in Xval" in data.warnings[0]
    np.savez(file, X=x[:9], y=[0, 0, 0, 0, 1, 1, 1, 1, 1], Xtest=x[9:])
    assert "left out the images in Xtest" in load_files(file, None, None).warnings[0]
    np.savez(file, zeros=x[:5].T, ones=x[5:].T)
    with pytest.raises(UserError, match=r"several arrays of images \(ones, zeros\)"):
        read_images(file)


@pytest.mark.parametrize("mode", ["L", "RGBA"])
@pytest.mark.parametrize(("orientation", "turns"), [(6, -1), (8, 1)])
def test_an_oblong_tiff_is_turned_by_its_tag(mode, orientation, turns, tmp_path):
    grey = np.arange(60, dtype=np.uint8).reshape(6, 10)
    Image.fromarray(grey).convert(mode).save(tmp_path / "a.tif", tiffinfo={274: orientation})
    found = open_picture(tmp_path / "a.tif", 100).convert("L")
    np.testing.assert_array_equal(found, np.rot90(grey, turns))


def test_a_lab_tiff_is_read_by_its_lightness(tmp_path):
    lightness, neutral = Image.fromarray(255 * np.eye(8, dtype="u1")), Image.new("L", (8, 8), 128)
    Image.merge("LAB", [lightness, neutral, neutral]).save(tmp_path / "a.tif")
    np.testing.assert_allclose(read_images(tmp_path).pixels[0], 255 * np.eye(8), atol=2)


def arff(sample, label="class {0,1,2}", is_first=False, is_sparse=False, quote=""):
    attributes = [f"{quote}p{i}{quote}\tREAL % a pixel" for i in range(256)]
    attributes.insert(0 if is_first else 256, label)
    rows = np.column_stack(sample[::-1] if is_first else sample)
    if is_sparse:
        lines = ["{" + ", ".join(f"{i} {v}" for i, v in enumerate(row) if v) + "}" for row in rows]
    else:
        lines = [",".join(f"{quote}{value}{quote}" for value in row) for row in rows]
    head = ["% By us", "", "@RELATION 'our digits'", *(f"@attribute {a}" for a in attributes)]
    return "\r\n".join([*head, "@data", "% rows", *lines, "%"]).encode("utf-8-sig")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"is_sparse": True},
        {"quote": "'", "label": "'the digit' {'0', '1', '2'}"},
        {"label": "int0 {0,1,2}", "is_first": True, "is_sparse": True},
        {"label": "Class numeric"},
    ],
)
def test_arff(options, sample, plain, tmp_path):
    for pack in PACKERS:
        (tmp_path / "mine").write_bytes(pack(arff(sample, **options)))
        assert print_of(tmp_path / "mine") == plain


def test_arff_integers_keep_their_decimals(sample, plain, tmp_path):
    content = arff((sample[0] / 255, sample[1]), "class INTEGER").replace(b"REAL", b"Integer")
    (tmp_path / "mine").write_bytes(content)
    assert print_of(tmp_path / "mine") == plain


@pytest.mark.parametrize(
    ("row", "cause"),
    [(b"{3 ?}", "row 276: the pixel in column 4 is missing"), (b"1,2", "not sound.*line 276")],
)
def test_arff_faults_name_the_line(row, cause, sample, tmp_path):
    (tmp_path / "mine").write_bytes(arff(sample) + b"\n" + row)
    with pytest.raises(UserError, match=cause):
        print_of(tmp_path / "mine")


@pytest.mark.parametrize("order", [1, -1])
def test_one_hot_columns_at_either_end(order, sample, plain, tmp_path):
    np.savetxt(tmp_path / "mine", np.hstack([sample[0], np.eye(3)[sample[1]]][::order]))
    assert print_of(tmp_path / "mine") == plain


def test_labels_stored_as_bytes(sample, tmp_path):
    np.savez(tmp_path / "a.npz", x=sample[0], y=np.char.encode(["é", "九"] * 6, "utf-8"))
    assert read_examples(tmp_path / "a.npz", "train").labels == ["é", "九"] * 6


@pytest.mark.parametrize(("factor", "top"), [(4, 1020), (1, 255), (257, 65535), (257, 255)])
def test_pixel_range_of_16_bit_images_on_either_scale(factor, top, sample, tmp_path):
    for row, (pixels, label) in enumerate(zip(*sample, strict=True)):
        (tmp_path / str(label)).mkdir(exist_ok=True)
        image = Image.fromarray(pixels.reshape(16, 16).astype(np.uint16) * factor)
        image.save(tmp_path / f"{label}/{row}.png")
    digits = decode(read_examples(tmp_path, "train"), (0, top)).digits
    expected = sample[0][np.argsort(sample[1], kind="stable")] / 127.5 - 1
    np.testing.assert_allclose(digits.rows, expected, atol=0.00051)


def test_images_without_labels(sample, tmp_path):
    pixels = sample[0]
    np.savetxt(tmp_path / "a.csv", pixels, fmt="%d", delimiter=",")
    np.savetxt(tmp_path / "numbered.csv", np.column_stack([range(12), pixels]), fmt="%d")
    np.save(tmp_path / "a.npy", pixels)
    np.savez(tmp_path / "a.npz", pixels)
    savemat(tmp_path / "a.mat", {"digits": pixels})
    (tmp_path / "a.idx").write_bytes(idx(pixels))
    (tmp_path / "flat").mkdir()
    for row, image in enumerate(pixels.reshape(-1, 16, 16)):
        Image.fromarray(image).save(tmp_path / f"flat/{row}.png")
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(read_images(path).pixels.reshape(12, 256), pixels)
        if path.name != "numbered.csv":
            with pytest.raises(UserError, match="has no labels"):
                read_examples(path, "train")
    assert read_images(tmp_path / "flat").places[9:] == ["9.png", "10.png", "11.png"]


@pytest.fixture
def public(usps_folder):
    if not (folder := usps_folder.parent / "public-files").is_dir():
        pytest.skip("the published files are not beside USPS")
    return folder


@pytest.mark.parametrize(
    ("file", "label_column", "count", "side", "classes"),
    [
        ("semeion-5-and-7.csv", "last", 317, 16, "57"),
        ("semeion-5-and-7.csv", "p256", 317, 16, "57"),
        ("semeion-5-and-7.csv", None, 317, 16, "57"),
        ("optdigits.tes", None, 1797, 8, "0123456789"),
        ("own_test_part.mat", None, 130, 16, [*"123456789", "10"]),
        ("optdigits.tes", "last", 1797, 8, "0123456789"),
        ("optdigits.arff.gz", None, 3823, 8, "0123456789"),
        ("t10k-images-idx3-ubyte.gz", None, 400, 28, "0123456789"),
        ("USPS.mat", None, 11000, 16, [*"123456789", "10"]),
        ("semeion.data.gz", None, 1593, 16, "0123456789"),
    ],
)
def test_published_files(file, label_column, count, side, classes, public):
    data = load_files(public / file, None, None, label_column)
    assert (len(data.train) + len(data.test), data.source_side) == (count, side)
    assert data.train.classes == tuple(classes)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("one-array-a-class.mat", "several arrays of images.*one for each class"),
        ("no-labels.csv", "has no labels"),
        ("zip.test.RData", "a form that we don't read.*MATLAB"),
        ("usps.t.bz2", "version https://git-lfs.github.com/spec/v1"),
    ],
)
def test_published_files_that_are_refused(file, cause, public):
    with pytest.raises(UserError, match=cause):
        load_files(public / file, None, None)
