import bz2

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file
from sklearn.neighbors import KNeighborsClassifier

from usps_srm.common.errors import UserError
from usps_srm.common.storage import read_record
from usps_srm.data.digits import Digits, load_test_images, load_test_labels
from usps_srm.data.pixels import to_images
from usps_srm.workflow.jobs import prepare


def run(folder, train=None, test=None, pixel_range=None, dataset="mine", **options):
    outputs = [folder / name for name in ("train.npz", "images.npz", "labels.npz", "summary.json")]
    prepare.run(dataset, (train, test), pixel_range, "official", None, *outputs, **options)
    readers = Digits.load, load_test_images, load_test_labels, read_record
    return [read(path) for read, path in zip(readers, outputs, strict=True)]


def save(path, pixels, labels):
    np.savetxt(path, np.column_stack([labels, pixels]), fmt="%g", delimiter=",")
    return path


def test_usps_equals_the_esl_values_in_every_form(usps_folder, tmp_path):
    files = usps_folder / "zip.train.gz", usps_folder / "zip.test.gz"
    train, images, labels, summary = run(tmp_path, *files)
    esl_train, esl_test = (np.loadtxt(file) for file in files)
    for esl, found in [(esl_train, (train.images, train.labels)), (esl_test, (images, labels))]:
        np.testing.assert_array_equal(found[0].reshape(-1, 256), esl[:, 1:].astype(np.float32))
        np.testing.assert_array_equal(found[1], esl[:, 0])
    assert summary["train_class_counts"] == [1194, 1005, 731, 658, 652, 556, 664, 645, 542, 644]
    assert (summary["split"], summary["warnings"]) == (None, [])

    rows = esl_test[:300]
    dump_svmlight_file(rows[:, 1:], rows[:, 0] + 1, f"{tmp_path}/svm", zero_based=False)
    (tmp_path / "usps.bz2").write_bytes(bz2.compress((tmp_path / "svm").read_bytes()))
    for file in tmp_path / "usps.bz2", save(tmp_path / "csv", (rows[:, 1:] + 1) / 2, rows[:, 0]):
        other = run(tmp_path, file, file)[0]
        assert other.images.tobytes() == images[:300].tobytes()
        np.testing.assert_array_equal(other.labels, labels[:300])
    if (usps_folder / "usps.h5").exists():
        assert run(tmp_path, usps_folder / "usps.h5")[3]["checksum"] == summary["checksum"]


def test_bundled_digits_stay_recognisable(tmp_path):
    train, images, labels, summary = run(tmp_path, dataset="digits")
    assert (len(train), len(images), summary["source_side"]) == (1437, 360, 8)
    nearest = KNeighborsClassifier(1).fit(train.images.reshape(-1, 256), train.labels)
    assert nearest.score(images.reshape(-1, 256), labels) > 0.96


def test_the_split_is_a_repeatable_stratified_partition(tmp_path):
    pixels = np.pad(np.random.default_rng(0).integers(0, 256, (50, 6, 6)), [(0, 0), (1, 1), (1, 1)])
    file = save(tmp_path / "all", pixels.reshape(50, 64), [4] * 40 + [7] * 10)
    train, images, labels, summary = run(tmp_path, file)
    assert np.bincount(labels).tolist() == [8, 2]
    assert summary["train_class_counts"] == [32, 8]
    assert "seed 0" in summary["split"]
    both = sorted(image.tobytes() for image in [*train.images, *images])
    assert both == sorted(image.tobytes() for image in to_images(pixels, summary["pixel_range"]))
    assert run(tmp_path, file)[3] == summary


def test_a_file_with_both_parts(sample, tmp_path):
    (x, y), file = sample, tmp_path / "both.npz"
    np.savez(file, x_train=x[:9], y_train=y[:9], x_test=x[9:], y_test=y[9:])
    alone, twice = run(tmp_path, file)[3], run(tmp_path, file, file)[3]
    assert (alone["train_count"], alone["test_count"]) == (9, 3)
    assert alone["split"] == "the test part of both.npz"
    assert twice == {**alone, "split": None}


def test_only_the_labels_file_depends_on_test_labels(sample, tmp_path):
    x, y = sample
    train = save(tmp_path / "train", x[:9], y[:9])
    for name, labels in [("a", [0, 1, 2]), ("b", [2, 2, 2])]:
        found = run(tmp_path / name, train, save(tmp_path / "test", x[9:], labels))[2]
        assert found.tolist() == labels
    for name in ("train.npz", "images.npz"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_the_training_file_settles_the_scale(sample, tmp_path):
    x, y = sample
    bright, dim = save(tmp_path / "bright", x, y), save(tmp_path / "dim", x / 255, y)
    with pytest.raises(UserError, match=r"from 0 to 1 where a training image runs from 0 to 255"):
        run(tmp_path, bright, dim)
    assert run(tmp_path, bright, dim, check_images=False)[1].max() < -0.99
    stray = save(tmp_path / "stray", np.r_[x[:1] / 100, x[1:] / 255], y)
    with pytest.raises(UserError, match=r"stray, row 1: the pixel [\d.]+ is outside 0 to 1"):
        run(tmp_path, dim, stray)
    assert "clipped" in run(tmp_path, dim, stray, [0, 1])[3]["warnings"][0]


def test_repeated_rows_are_pointed_out(sample, tmp_path, capsys):
    x, y = sample
    files = save(tmp_path / "train", x[:9], y[:9]), save(tmp_path / "test", x[7:], y[7:])
    (warning,) = run(tmp_path, *files)[3]["warnings"]
    assert warning.startswith("2 of 5 test images also occur in training")
    assert warning in capsys.readouterr().err


def test_an_unseen_class_is_refused(sample, tmp_path):
    x, y = sample
    with pytest.raises(UserError, match=r"test, row 3: the class '3' is not among.*shifted by one"):
        run(tmp_path, save(tmp_path / "train", x, y), save(tmp_path / "test", x, y + 1))
    assert not (tmp_path / "train.npz").exists()


def test_a_class_of_one_cannot_be_split(sample, tmp_path):
    with pytest.raises(UserError, match="'9' has one example"):
        run(tmp_path, save(tmp_path / "all", sample[0], [*sample[1][1:], 9]))


@pytest.mark.parametrize("inked", ["train", "test"])
def test_zero_based_libsvm_files_agree_when_only_one_lists_index_0(inked, sample, tmp_path):
    pixels, labels = sample
    for name in ("train", "test"):
        own = pixels.astype(float)
        own[0, 0] = 255 * (name == inked)
        dump_svmlight_file(own, labels, f"{tmp_path}/{name}", zero_based=True)
    train, images, _, _ = run(tmp_path, tmp_path / "train", tmp_path / "test")
    for found in (train.images, images):
        np.testing.assert_array_equal(found[1:], to_images(pixels[1:], (0, 255)))


def test_a_few_inverted_images_are_pointed_out(sample, tmp_path):
    pixels, labels = sample[0].copy(), sample[1]
    pixels[[4, 7]] = 255 - pixels[[4, 7]]
    (warning,) = run(tmp_path, save(tmp_path / "a.csv", pixels, labels))[3]["warnings"]
    assert warning.startswith("2 of") and "a.csv, row 5" in warning


def test_a_single_array_is_refused_with_advice(sample, tmp_path):
    np.save(tmp_path / "a.npy", sample[0])
    with pytest.raises(UserError, match="savez"):
        run(tmp_path, tmp_path / "a.npy")


@pytest.mark.parametrize(("top", "stray"), [(1, 200), (1, 5), (1, -0.5), (16, 99)])
def test_a_stray_pixel_does_not_set_the_scale(top, stray, sample, tmp_path):
    pixels, labels = sample[0] / 255 * top, sample[1]
    clean = run(tmp_path, save(tmp_path / "clean", pixels, labels))[3]
    pixels[2, 40] = stray
    file = save(tmp_path / "a.csv", pixels, labels)
    with pytest.raises(UserError, match=f"row 3: the pixel {stray} is outside 0 to {top},"):
        run(tmp_path, file)
    assert run(tmp_path, file, None, [0, top])[3]["pixel_range"] == clean["pixel_range"]


def test_a_scale_that_is_none_of_the_usual_must_be_given(sample, tmp_path):
    file = save(tmp_path / "a.csv", sample[0] // 8, sample[1])
    with pytest.raises(UserError, match=r"faint on the scale 0 to 255, spanning 31.*pixel_range"):
        run(tmp_path, file)
    train, _, _, summary = run(tmp_path, file, None, [0, 31])
    assert train.images.max() == 1 and not summary["warnings"]


def test_blank_images_have_no_say_in_the_scale(sample, tmp_path):
    pixels = sample[0] * (np.arange(12) < 4)[:, None]
    assert run(tmp_path, save(tmp_path / "a.csv", pixels, sample[1]))[3]["pixel_range"] == [0, 255]
