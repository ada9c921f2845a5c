"""Images that are unlike the training images are refused wherever they meet a model."""

import json
import shutil
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from projects import Project
from sklearn.datasets import load_digits

import usps_srm
from usps_srm import UserError, estimators, unchecked_images
from usps_srm.data.appearance import Appearance
from usps_srm.data.dataset import fingerprint, load_files
from usps_srm.data.pixels import to_images
from usps_srm.runs.folder import Run
from usps_srm.runs.logged import load_reader

DIGITS = load_digits()
IMAGES, LABELS = to_images(DIGITS.images, (0, 16)), DIGITS.target
KNOWN, NEW = slice(300), slice(1000, 1060)
APPEARANCE = Appearance.of(IMAGES[KNOWN], LABELS[KNOWN])


def reordered(order):
    return lambda images: images.reshape(len(images), -1)[:, order].reshape(images.shape)


FAULTS = {
    "scale, from 0 to 1 where a training image runs from -1 to": lambda x: (x + 1) / 2,
    "scale, from 0 to 255": lambda x: (x + 1) * 127.5,
    "scale, from -1 to 0 ": lambda x: (x - 1) / 2,
    "inverted": lambda x: -x,
    "transposed": lambda x: x.mT,
    "inverted.*transposed": lambda x: -x.mT,
    "columns look out of order": reordered(np.argsort([f"p{i}" for i in range(256)])),
    "neighbouring pixels are unrelated": reordered(np.random.default_rng(0).permutation(256)),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_each_fault_is_refused_with_its_cause(cause):
    with pytest.raises(ValueError, match=f"{cause}.*unchecked_images"):
        APPEARANCE.check(FAULTS[cause](IMAGES[NEW]))


def test_one_image_far_off_the_scale_is_enough_but_an_overshoot_is_not():
    batch = IMAGES.copy()  # more than the sample that the other checks take
    batch[-1] = (batch[-1] + 1) * 8
    with pytest.raises(ValueError, match=r"some are on another scale, from -1 to 1[56]"):
        APPEARANCE.check(batch)
    assert not APPEARANCE.faults(1.2 * IMAGES[NEW])


def test_standardised_pixels_may_have_outliers():
    scaled = (IMAGES - IMAGES[KNOWN].mean(axis=0)) / (IMAGES[KNOWN].std(axis=0) + 1e-3)
    assert not Appearance.of(scaled[KNOWN], LABELS[KNOWN]).faults(scaled[300:])


def test_sound_batches_pass():
    new, labels = IMAGES[1000:], LABELS[1000:]
    batches = [new[labels == digit] for digit in range(10)] + list(new[:200, None])
    batches += [0.3 * (new[:1] + 1) - 1, new[:1].repeat(50, axis=0), np.full((9, 16, 16), -1)]
    assert not [causes for batch in batches if (causes := APPEARANCE.faults(batch))]


@pytest.mark.parametrize("cause", FAULTS)
def test_any_convention_passes_if_training_had_it_too(cause):
    change = FAULTS[cause]
    assert not Appearance.of(change(IMAGES[KNOWN]), LABELS[KNOWN]).faults(change(IMAGES[NEW]))


def test_other_peoples_handwriting_passes_beside_usps(usps_folder):
    train = load_files(usps_folder / "zip.train.gz", None, None).train
    usps = Appearance.of(train.images, train.labels)
    assert not [d for d in range(10) if usps.faults(IMAGES[d == LABELS])]


def test_the_description_holds_no_image():
    labels = np.r_[LABELS[:299], 10]  # a class of one
    described = asdict(Appearance.of(IMAGES[KNOWN], labels))
    assert {c: len(mean) for c, mean in described.pop("sketches").items()} == dict.fromkeys(
        range(10), 36
    )
    assert len(np.hstack(list(described.values()))) < 10


def test_an_image_estimator_knows_the_scale_that_it_was_fitted_on():
    on_0_to_1 = (IMAGES + 1) / 2
    model = estimators.LeNetClassifier(epochs=1).fit(on_0_to_1[KNOWN], LABELS[KNOWN])
    assert len(model.predict(on_0_to_1[NEW])) == 60
    for use in (model.predict, model.decision_function, model.transform):
        with pytest.raises(ValueError, match="from -1 to 1 where a training image runs from 0 to"):
            use(IMAGES[NEW])
    with unchecked_images():
        assert len(model.predict(IMAGES[NEW])) == 60


METHODS = ["backprop", "knn", "max_margin", "local_srm", "committee", "bayes"]


@pytest.fixture(scope="module")
def results(run_once):
    config = {"methods": METHODS, "committee_members": ["backprop", "knn"], "seeds": 1}
    config["own_methods"] = {"bayes": {"sklearn": "sklearn.naive_bayes:GaussianNB"}}
    return run_once("kinds", lambda folder: Project.create(folder, **config).run_here()).results


@pytest.mark.parametrize("method", METHODS)
def test_every_kind_of_loaded_model_checks(results, method):
    model = usps_srm.load_model(results, method)
    expected = model.predict(IMAGES[NEW].reshape(-1, 256))
    for cause, change in FAULTS.items():
        with pytest.raises(ValueError, match=cause):
            model.predict(change(IMAGES[NEW]).reshape(-1, 256))
    with unchecked_images():
        assert (model.predict(IMAGES[NEW].mT.reshape(-1, 256)) != expected).any()


@pytest.mark.parametrize("is_older", [False, True])
def test_a_logged_model_checks(results, is_older, tmp_path):
    run = Run(results)
    shutil.copy(run.fit_of(run.row("backprop"), 0), tmp_path / "fit.npz")
    summary = json.loads(run.summary_file.read_text())
    if is_older:
        del summary["appearance"]
        shutil.copy(run.train_file, tmp_path)
    (tmp_path / "summary.json").write_text(json.dumps(summary))
    read, pixels = load_reader(tmp_path), DIGITS.images[NEW]
    assert (read(pixels).astype(int) == LABELS[NEW]).mean() > 0.5
    for cause, changed in {
        "scale": pixels * 16,
        "0 to 1 ": pixels / 16,
        "transp": pixels.mT,
        "some are on another scale": np.r_[pixels, pixels[:1] * 16],
    }.items():
        with pytest.raises(ValueError, match=cause):
            read(changed)


def load(folder, images=IMAGES[NEW], labels=LABELS[NEW], train=IMAGES[KNOWN], **options):
    np.savez(folder / "a.npz", x=train, y=LABELS[KNOWN])
    np.savez(folder / "b.npz", x=images, y=labels)
    return load_files(folder / "a.npz", folder / "b.npz", None, **options)


@pytest.mark.parametrize("cause", FAULTS)
def test_a_test_file_is_checked(cause, tmp_path):
    with pytest.raises(UserError, match=f"b.npz.*{cause}.*check_images=false"):
        load(tmp_path, FAULTS[cause](IMAGES[NEW]))


def test_dark_ink_at_half_strength_is_refused(tmp_path):
    with pytest.raises(UserError, match="from 0 to 1 where a training image runs from -"):
        load(tmp_path, (1 - IMAGES[NEW]) / 2, train=-IMAGES[KNOWN])


@pytest.mark.parametrize("part", ["train", "test", "both"])
def test_transposed_files_can_be_read_upright(part, tmp_path):
    plain = load(tmp_path)
    train = IMAGES[KNOWN] if part == "test" else IMAGES[KNOWN].mT
    test = IMAGES[NEW] if part == "train" else IMAGES[NEW].mT
    turned = load(tmp_path, test, train=train, transpose=part)
    assert fingerprint(turned.train, turned.test) == fingerprint(plain.train, plain.test)


def test_wrong_test_labels_are_named(tmp_path):
    shifted = (LABELS[NEW] + 1) % 10
    with pytest.raises(UserError, match=r"test labels look wrong.*shifted by 1 class"):
        load(tmp_path, labels=shifted)
    with unchecked_images():
        assert "LABELS LOOK WRONG" in load(tmp_path, labels=shifted).warnings[0]
    shuffled = np.random.default_rng(0).permutation(LABELS[NEW])
    assert "LABELS LOOK WRONG" in load(tmp_path, labels=shuffled).warnings[0]
    assert not load(tmp_path).warnings


@pytest.mark.parametrize("pattern", ["{row}x{column}", "x{column}_y{row}", "{word}"])
def test_columns_are_matched_by_name(pattern, tmp_path):
    words = iter(np.random.default_rng(0).choice([*"abcdefgh"], (256, 12)))
    names = [
        pattern.format(row=row + 1, column=column + 1, word="".join(next(words)))
        for row, column in np.ndindex(16, 16)
    ]
    table = pd.DataFrame(IMAGES.reshape(-1, 256).round(3), columns=names).assign(label=LABELS)
    table[KNOWN].to_csv(tmp_path / "a.csv")
    table[NEW].sort_index(axis=1).to_csv(tmp_path / "b.csv")
    data = load_files(tmp_path / "a.csv", tmp_path / "b.csv", None)
    np.testing.assert_allclose(data.train.images, IMAGES[KNOWN], atol=1e-3)
    np.testing.assert_allclose(data.test.images, IMAGES[NEW], atol=1e-3)
