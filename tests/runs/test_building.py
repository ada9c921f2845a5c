"""From a user's entry in the config to an estimator."""

import os

import numpy as np
import pytest
from projects import DEFAULTS

from usps_srm.common.errors import UserError
from usps_srm.protocol.building import build
from usps_srm.protocol.records import Learner
from usps_srm.workflow.config import read_config
from usps_srm.workflow.job import Job
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.preflight import check_own_methods

X, Y = np.random.default_rng(0).normal(size=(20, 3)), np.arange(20) % 2
SQUEEZING_NETWORK = """
import torch

class Net(torch.nn.Identity):
    def forward(self, images):
        return images.flatten(1)[:, :10].squeeze()
"""
LINEAR = "from torch.nn import *\nNet = lambda classes: Sequential(Flatten(), Linear(256, classes))"


def fitted(source, setting, seed=0):
    return build(Learner(kind="sklearn", own=source), setting)._with_seed(seed).fit(X, Y).estimator_


def check(**own_methods):
    check_own_methods(Plan(read_config(DEFAULTS | {"own_methods": own_methods})))


def test_seeds_reach_an_own_classifier_unless_its_grid_fixes_them():
    source = "sklearn.tree.DecisionTreeClassifier"
    assert fitted(source, {}, seed=4).random_state == 4
    assert fitted(source, {"random_state": 9}, seed=4).random_state == 9


def test_class_weights_survive_json():
    assert fitted("sklearn.svm.SVC", {"class_weight": {"0": 2}}).class_weight == {0: 2}


@pytest.mark.parametrize(
    ("source", "grid", "cause"),
    [
        ("sklearn.svm.SCV", {}, "SCV"),
        ("sklearn.svm.SVR", {}, "not a classifier"),
        ("sklearn.svm.SVC", {"c": 1}, "'c'"),
        ("sklearn.svm.SVC", {"C": [1, -1]}, "'C' parameter"),
    ],
)
def test_a_classifier_that_cannot_be_built_is_refused_by_cause(source, grid, cause):
    with pytest.raises(UserError, match=f"own_methods.mine: .*{cause}"):
        check(mine={"sklearn": source, "grid": grid})


@pytest.mark.parametrize(
    ("kind", "code", "cause"),
    [
        ("torch", "Other = 1", "no attribute 'Net'"),
        ("torch", "def Net(", "SyntaxError"),
        ("torch", "import torch\nNet = lambda classes: torch.nn.Flatten()", r"gave \(3, 256\)"),
        ("torch", "from beside import Net", r"gave \(10,\)"),
        ("penalty", "def Net(network, images): pass", "takes 2 positional arguments"),
        ("penalty", "def Net(network, images, losses): pass", "gave NoneType"),
        ("penalty", "def Net(network, images, losses): return images", "gave the shape"),
    ],
)
def test_code_that_cannot_run_is_refused_by_cause(tmp_path, kind, code, cause):
    (tmp_path / "net.py").write_text(code)
    (tmp_path / "beside.py").write_text(SQUEEZING_NETWORK)
    with pytest.raises(UserError, match=cause):
        check(mine={kind: f"{tmp_path}/net.py:Net"})


def test_features_of_a_module_that_has_none_are_refused(tmp_path):
    (tmp_path / "net.py").write_text(LINEAR)
    network = {"torch": f"{tmp_path}/net.py:Net"}
    check(net=network)
    with pytest.raises(UserError, match="asks for its features"):
        check(net=network, svm={"sklearn": "sklearn.svm.SVC", "features": "net"})


def test_a_penalty_gets_the_settings_that_the_loop_does_not_take(tmp_path):
    (tmp_path / "mine.py").write_text("def echo(network, images, losses, **given): return given")
    learner = Learner(
        estimator="usps_srm.estimators.LeNetClassifier", kind="penalty", own="mine.py:echo"
    )
    network = build(learner, {"gamma": 0.5, "epochs": 3, "weight": 2}, root=tmp_path)
    assert (network.gamma, network.epochs) == (0.5, 3)
    assert network.penalty(None, None, None) == {"weight": 2}


def test_a_class_that_bends_scikit_learns_rules_still_runs(tmp_path):
    (tmp_path / "bent.py").write_text(
        "import numpy\nfrom sklearn.tree import DecisionTreeClassifier as Tree\n"
        "class Bent(Tree):\n"
        "    def __init__(self, random_state=1):\n"
        "        super().__init__(random_state=random_state); self.xp = numpy\n"
        "    def set_params(self, **values): vars(self).update(values)\n"
    )
    model = build(Learner(kind="sklearn", own="bent.Bent"), {}, tmp_path)._with_seed(3).fit(X, Y)
    assert (model.score(X, Y), model.estimator_.random_state) == (1, 3)


def test_a_job_carries_its_settings_as_they_are():
    settings = {"grid": [float("inf"), 1, 1.0, True, None, "1"]}
    empty = {"inputs": {}, "outputs": {}, "code": [], "outside": []}
    empty |= {"is_kept": False, "runs_own_code": False}
    sent = Job(
        folder="run", within=".", function="a:b", settings=settings, **empty
    ).model_dump_json()
    assert repr(Job.model_validate_json(sent).settings) == repr(settings)


def test_a_variable_that_the_code_sets_is_not_handed_on_to_the_jobs(tmp_path):
    """They would record it as given, and every later run would find it changed."""
    (tmp_path / "net.py").write_text(f"import os\nos.environ.setdefault('MY_MODE', 'a')\n{LINEAR}")
    check(net={"torch": f"{tmp_path}/net.py:Net"})
    assert "MY_MODE" not in os.environ
