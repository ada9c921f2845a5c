import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import zoom
from sklearn.datasets import load_digits

from usps_srm.common.storage import read_arrays, write_arrays
from usps_srm.data.digits import Digits
from usps_srm.protocol.records import Learner
from usps_srm.protocol.validation import validate
from usps_srm.studies.structures.networks import load_elements, measure_network_structures
from usps_srm.studies.structures.scoring import score_structures

FOLD = np.arange(500) % 2


@pytest.fixture(scope="module")
def digits():
    bundle = load_digits(n_class=3)
    images = zoom(bundle.images[:500] / 8 - 1, (1, 2, 2), order=1).astype(np.float32)
    return Digits(images, bundle.target[:500], ("a", "b", "c"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, digits):
    folder = tmp_path_factory.mktemp("networks")
    digits.save(folder / "train.npz")
    write_arrays(folder / "folds.npz", {"fold": FOLD})
    write_arrays(folder / "test_images.npz", {"images": digits.images})
    return folder


def validated(folder, module, learning_rate=0.005, **setting):
    """One file for each fold, as when the folds are spread over jobs."""
    learner = Learner(estimator="usps_srm.estimators.LeNetClassifier", fixed={"epochs": 1})
    paths = [folder / f"{module}-{learning_rate}-{k}.npz" for k in (0, 1)]
    for k, path in enumerate(paths):
        settings = [{"learning_rate": learning_rate, **setting}]
        validate(learner, settings, Digits.load(folder / "train.npz"), FOLD, [k], None).save(path)
    return paths


@pytest.fixture(scope="module")
def runs(folder):
    return {
        "plain": validated(folder, "backprop"),
        "decayed": validated(folder, "weight_decay", gamma=0.01),
        "smoothed": validated(folder, "smoothing", sigma=2),
    }


@pytest.fixture(scope="module")
def table(folder, runs, digits):
    data = [folder / f"{name}.npz" for name in ("train", "folds", "test_images")]
    networks = runs["plain"] + runs["decayed"], runs["plain"] + runs["smoothed"]
    measure_network_structures(*data, *networks, 3, folder / "unscored.npz")
    write_arrays(folder / "labels.npz", {"labels": digits.labels})
    score_structures([folder / "unscored.npz"], folder / "labels.npz", folder / "table.csv")
    return pd.read_csv(folder / "table.csv")


def test_backprop_is_the_largest_element_of_both_structures(table):
    assert table.structure.tolist() == ["weight_decay"] * 2 + ["smoothing"] * 2
    assert table.element.tolist() == [0.01, 0, 2, 0]
    assert table.h[0] < table.h[1] <= 3 * 193
    assert table.h[2] < table.h[3] <= 3 * 257


def test_validation_errors_are_those_that_validation_recorded(table, runs, digits):
    def error(paths):
        scores = [read_arrays(path)[0][f"scores/{k}"][0] for k, path in enumerate(paths)]
        return np.mean([s.argmax(axis=1) != digits.labels[k == FOLD] for k, s in enumerate(scores)])

    expected = pd.Series([error(runs[name]) for name in ("decayed", "plain", "smoothed", "plain")])
    assert expected.nunique() > 1
    assert table.validation_error_pct.tolist() == pytest.approx(100 * expected)


def test_the_error_on_both_halves_is_the_mean_of_training_and_validation(table):
    expected = (table.train_error_pct + table.validation_error_pct) / 2
    assert table.test_error_pct.tolist() == pytest.approx(expected)


def test_a_diverged_element_is_left_out_with_a_warning(folder, runs, capsys):
    diverged = validated(folder, "smoothing", learning_rate=1e30, sigma=1)
    assert list(load_elements(runs["plain"] + diverged, "sigma", [0, 1])) == [0]
    assert "sigma=1 diverged" in capsys.readouterr().err
