"""Models of finished runs. tests/workflow/test_questions.py loads users' own."""

import pickle

import numpy as np
import pytest
from projects import EVERYTHING
from sklearn.base import clone

from usps_srm import UserError, load_model, load_usps
from usps_srm.estimators import KnnClassifier
from usps_srm.runs.models import name_classes


def test_load_usps_gives_the_published_digits(usps_folder):
    X, y, X_test, y_test = load_usps(sources=[usps_folder])
    np.testing.assert_allclose(
        np.column_stack([y_test, X_test]), np.loadtxt(usps_folder / "zip.test.gz")
    )
    assert X.shape == (7291, 256)
    assert np.bincount(y).tolist() == [1194, 1005, 731, 658, 652, 556, 664, 645, 542, 644]


@pytest.mark.parametrize(
    ("names", "expected"),
    [(["-1", "10"], [-1, 10]), (["07", "8"], ["07", "8"]), ("ab", ["a", "b"])],
)
def test_a_loaded_model_answers_with_the_runs_own_labels(names, expected):
    model = name_classes(KnnClassifier().fit([[0], [1]], [0, 1]), list(names))
    assert model.predict([[0], [1]]).tolist() == expected


@pytest.mark.parametrize("method", EVERYTHING["methods"])
def test_every_row_and_seed_repeats_the_runs_answers(finished, method):
    rows = finished.predictions().query("method == @method")
    for seed in (0, 1):
        model = pickle.loads(pickle.dumps(load_model(finished.results, method, seed)))
        expected = rows.query("seed == @seed")["predicted"]
        assert model.predict(finished.test_images()).tolist() == expected.tolist()
    assert not list(finished.results.rglob("*.pkl"))


def test_a_loaded_model_has_the_settings_that_would_fit_it_again(finished):
    network = clone(load_model(finished.results, "smoothing", seed=1))
    assert (network.sigma, network.epochs, network.random_state) == (0.75, 5, 1)


def test_what_is_not_there_is_named(finished, tmp_path):
    with pytest.raises(UserError, match=r"no row 'svm'\. It has: backprop, "):
        load_model(finished.results, "svm")
    with pytest.raises(UserError, match=r"seeds 0 to 1 .* not 2"):
        load_model(finished.results, "knn", seed=2)
    with pytest.raises(UserError, match="not a run's folder"):
        load_model(tmp_path, "knn")


@pytest.mark.parametrize("file", ["methods/backprop/fit/*/*.npz", "data/train.npz"])
def test_a_changed_or_missing_file_under_a_model_is_named(finished, tmp_path, file):
    results = finished.copy(tmp_path).results
    (path,) = results.glob(file)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(UserError, match=f"another .*{path.name}"):
        load_model(results, "local_srm")
    path.unlink()
    with pytest.raises(UserError, match=f"{path.name} is missing"):
        load_model(results, "local_srm")


def test_newer_code_is_refused_only_if_it_answers_otherwise(finished, tmp_path):
    project = finished.copy(tmp_path)
    project.edit("src/usps_srm/estimators/networks/training.py", "WARM_UP = 0.05", "WARM_UP = 0.5")
    project.edit("src/usps_srm/estimators/local/constant.py", "return np.log(", "return -np.log(")
    script = "from usps_srm import load_model\n"
    script += "for row in 'backprop', 'local_srm', 'knn', 'nadaraya_watson':\n"
    script += "    print(row, 'loads', load_model('results/tiny', row) is not None)"
    output = project.python("-c", script, check=False).output
    assert output.count("loads True") == 3
    assert "nadaraya_watson, once rebuilt, differs from its stored answers on 100 of 100" in output
