import numpy as np
import pytest
from sklearn.svm import SVC

from usps_srm.data.digits import Digits
from usps_srm.errors import UserError
from usps_srm.learners import max_margin, own_sklearn, own_torch
from usps_srm.learners.base import Task, Trial

SQUEEZING_NETWORK = """
import torch

class Net(torch.nn.Identity):
    def forward(self, images):
        return images.flatten(1)[:, :10].squeeze()
"""


def with_classes(digits, count):
    return Digits(digits.images, digits.labels % count, digits.classes[:count])


@pytest.mark.parametrize("classes", [2, 10])
def test_max_margin_is_scikit_learns_svm(digits, classes):
    digits = with_classes(digits, classes)
    pixels = digits.images.reshape(len(digits), -1)
    (model,) = max_margin.fit(Task(digits, [Trial(np.arange(300), 0)], {"C": 3, "gamma": 0.01}))
    reference = SVC(C=3, gamma=0.01, break_ties=True).fit(pixels[:300], digits.labels[:300])
    np.testing.assert_array_equal(model.scores(digits.images).argmax(1), reference.predict(pixels))


@pytest.mark.parametrize(("spare", "warned"), [(0, False), (-1, True)])
def test_the_svm_warns_of_a_large_set(digits, monkeypatch, capsys, spare, warned):
    monkeypatch.setattr(max_margin, "LARGE", len(digits) + spare)
    max_margin.fit(Task(digits, [Trial(np.arange(100), 0)], {"C": 3, "gamma": 0.01}))
    assert ("leave it out of `methods`" in capsys.readouterr().err) == warned


def test_an_svms_grade_is_its_narrowest_margin_against_another_class(digits):
    digits = with_classes(digits, 3)
    x, y = digits.images.reshape(len(digits), -1), digits.labels
    (model,) = max_margin.fit(Task(digits, [Trial(np.arange(500), 0)], {"C": 3, "gamma": 0.01}))
    duels = [
        SVC(C=3, gamma=0.01).fit(x[y != absent], y[y != absent] == 1).decision_function(x)
        for absent in (0, 2)
    ]
    np.testing.assert_allclose(model.scores(digits.images)[:, 1], np.min(duels, axis=0), atol=1e-2)


@pytest.mark.parametrize("classes", [2, 3, 10])
@pytest.mark.parametrize(
    ("source", "setting"),
    [
        ("sklearn.svm.SVC", {"decision_function_shape": "ovo"}),
        ("sklearn.linear_model.RidgeClassifier", {}),
        ("sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": 2}),
        ("sklearn.dummy.DummyClassifier", {"strategy": "uniform"}),
    ],
)
def test_an_own_classifiers_prediction_is_kept_whatever_its_grades(
    digits, classes, source, setting
):
    digits = with_classes(digits, classes)
    (model,) = own_sklearn.fit(Task(digits, [Trial(np.arange(60), 0)], setting, source=source))
    expected = model.classifier.predict(digits.images.reshape(len(digits), -1))
    np.testing.assert_array_equal(model.scores(digits.images).argmax(axis=1), expected)


def test_seeds_reach_an_own_classifier_unless_its_grid_fixes_them():
    source = "sklearn.ensemble.RandomForestClassifier"
    assert own_sklearn.build(source, {}, seed=4).random_state == 4
    assert own_sklearn.build(source, {"random_state": 9}, seed=4).random_state == 9


@pytest.mark.parametrize(
    ("source", "setting", "cause"),
    [
        ("sklearn.svm.SCV", {}, "SCV"),
        ("sklearn.svm.SVR", {}, "not a classifier"),
        ("sklearn.svm.SVC", {"c": 1}, "'c'"),
        ("sklearn.svm.SVC", {"C": -1}, "'C' parameter"),
    ],
)
def test_a_classifier_that_cannot_be_built_is_refused_by_cause(source, setting, cause):
    with pytest.raises(UserError, match=cause):
        own_sklearn.build(source, setting)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("Other = 1", "no attribute 'Net'"),
        ("def Net(", "SyntaxError"),
        ("import torch\nNet = lambda classes: torch.nn.Flatten()", r"gave \(3, 256\)"),
        ("from beside import Net", r"gave \(10,\)"),
    ],
)
def test_a_network_that_cannot_be_built_is_refused_by_cause(tmp_path, code, cause):
    (tmp_path / "net.py").write_text(code)
    (tmp_path / "beside.py").write_text(SQUEEZING_NETWORK)
    with pytest.raises(UserError, match=cause):
        own_torch.build(f"{tmp_path}/net.py:Net", {"learning_rate": 0.1})


@pytest.mark.parametrize(
    ("source", "setting"),
    [
        ("sklearn.naive_bayes.MultinomialNB", {}),
        ("sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": 100}),
    ],
)
def test_a_classifier_that_refuses_the_digits_is_named(digits, source, setting):
    task = Task(digits, [Trial(np.arange(60), 0)], setting, source=source)
    with pytest.raises(UserError, match=source.rpartition(".")[2]):
        own_sklearn.fit(task)[0].scores(digits.images)


def test_class_weights_survive_json():
    built = own_sklearn.build("sklearn.svm.SVC", {"class_weight": {"0": 2}})
    assert built.class_weight == {0: 2}
