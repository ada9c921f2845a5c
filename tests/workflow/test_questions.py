"""A user's own questions by config alone, and a new method and study from one file each."""

import pandas as pd
import pytest
import yaml
from mlflow_stores import client_of, runs_by_name
from projects import ROOT, TABLE, Project
from sklearn.svm import SVC

from usps_srm import UserError, load_model
from usps_srm.data.digits import Digits

METHOD = """
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from usps_srm.methods import Method


class Centroid(ClassifierMixin, BaseEstimator):
    def __init__(self, power=2):
        self.power = power

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.means_ = np.stack([X[y == c].mean(axis=0) for c in self.classes_])
        return self

    def predict(self, X):
        return self.classes_[(abs(X[:, None] - self.means_) ** self.power).sum(2).argmin(1)]


METHOD = Method(about="the nearest mean", estimator=Centroid, grid={"power": [2]}, seeded=False)
"""
STUDY = """
from pathlib import Path

import pandas as pd

from usps_srm.data.digits import Digits
from usps_srm.reporting.study import Study
from usps_srm.workflow.step import Step
from usps_srm.reporting.drawing import panels
from usps_srm.reporting.findings import Finding, holds
from usps_srm.common.storage import write_table


def measure_ink(train: Path, table: Path):
    digits = Digits.load(train)
    ink = pd.DataFrame({"digit": digits.labels, "ink": digits.rows.mean(axis=1)})
    write_table(table, ink.groupby("digit", as_index=False).mean())


def plot(results):
    figure, [axes] = panels(1, 1, height=2)
    axes.bar("digit", "ink", data=results.studies["ink"])
    return figure


def findings(results):
    ink = results.studies["ink"]["ink"]
    verdict = holds(ink.is_unique)
    yield Finding("Digits differ in ink.", "a hunch", f"{len(ink)} means.", *verdict, "ink")


STUDY = Study(
    title="Ink by digit",
    steps=lambda plan: [
        Step(
            f"{__name__}:measure_ink",
            inputs={"train": plan.run.train_file},
            outputs={"table": plan.run.folder / "studies/ink.csv"},
        )
    ],
    tables=("studies/ink.csv",),
    figure="ink",
    plot=f"{__name__}:plot",
    caption="The mean pixel of each class.",
    findings=f"{__name__}:findings",
)
"""
EXAMPLES = yaml.safe_load((ROOT / "examples/own_methods.yaml").read_text())["own_methods"]
MIX = {"gamma": 1e-4, "strength": 0.1, "sigma": 0.5, "epochs": 3, "optimizer": "sgd"}


@pytest.fixture(scope="session")
def asked(run_once):
    def make(folder):
        project = Project.create(
            folder,
            methods=["backprop", "smoothing", "centroid"],
            studies=["ink"],
            baseline="centroid",
            grids={"smoothing": MIX},
            own_methods=EXAMPLES | {"nothing": {"penalty": "zero.py:zero"}},
        )
        (folder / "zero.py").write_text("def zero(network, images, losses): return 0 * losses")
        (folder / "src/usps_srm/methods/centroid.py").write_text(METHOD)
        (folder / "src/usps_srm/studies/ink").mkdir()
        (folder / "src/usps_srm/studies/ink/__init__.py").write_text(STUDY)
        project.run_aside("results/tiny/tracking/logged.json")

    return run_once("asked", make)


@pytest.fixture
def table(asked):
    return pd.read_csv(asked.folder / TABLE, index_col="method")


def answers(project, method, seed=1):
    return project.predictions().query("method == @method and seed == @seed")["predicted"].tolist()


def test_one_file_each_puts_a_method_and_a_study_in_the_table_the_report_and_mlflow(asked, table):
    assert table["setting"]["centroid"] == "power=2"
    assert table["error_pct"]["centroid"] < 25
    page = (asked.results / "report.html").read_text()
    for words in (
        "the nearest mean",
        "Ink by digit",
        "The mean pixel",
        "Digits differ",
        "10 means",
    ):
        assert words in page
    client = client_of(asked)
    runs = runs_by_name(client)
    assert {"centroid", "centroid: power=2", "centroid: seed 1"} <= set(runs)
    summary = runs["summary"].info.run_id
    files = {f.path for at in ("figures", "studies") for f in client.list_artifacts(summary, at)}
    assert {"figures/ink.png", "studies/ink.csv"} <= files


def test_the_documented_examples_join_the_table_and_the_report(asked, table):
    own = table.loc[list(EXAMPLES)]
    assert (own["error_pct"] < 35).all()
    assert own[["ci_low_pct", "gain_low_pct", "gain_verdict", "setting"]].notna().all(axis=None)
    assert all(name in (asked.results / "report.html").read_text() for name in EXAMPLES)


def test_a_penalty_of_zero_gives_backprop_and_another_does_not(asked):
    def scores(method):
        return load_model(asked.results, method, 1).decision_function(asked.test_images())

    assert (scores("nothing") == scores("backprop")).all()
    assert abs(scores("sparse") - scores("backprop")).max() > 0.01


def test_a_mix_of_settings_reaches_the_network(asked):
    network = load_model(asked.results, "smoothing")
    assert MIX.items() <= network.get_params().items()
    assert len(network.curves_["train_loss"]) == 3


def test_a_classifier_on_features_is_fitted_on_that_seeds_network(asked, table):
    features = load_model(asked.results, "backprop", seed=1).transform
    train = Digits.load(asked.results / "data/train.npz")
    svm = SVC().fit(features(train.rows), train.labels)
    assert answers(asked, "svm_on_features") == svm.predict(features(asked.test_images())).tolist()
    assert table["base"]["svm_on_features"] == "backprop"


def test_gains_are_measured_against_the_chosen_baseline(asked, table):
    expected = table["error_pct"]["centroid"] - table["error_pct"].drop("centroid")
    assert table["gain_pct"].dropna().tolist() == pytest.approx(expected.tolist(), abs=1e-3)
    assert "points under `centroid`" in (asked.results / "error_table.md").read_text()
    assert "Gain on <code>centroid</code>" in (asked.results / "report.html").read_text()


@pytest.mark.parametrize("method", EXAMPLES)
def test_own_rows_load_from_any_working_folder(asked, method, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = load_model(asked.results, method, seed=1)
    assert model.predict(asked.test_images()).tolist() == answers(asked, method)


def test_a_changed_or_missing_class_is_refused_by_readers_and_refitted_by_a_run(
    asked, tmp_path, monkeypatch
):
    project = asked.copy(tmp_path / "copy")
    monkeypatch.chdir(tmp_path)
    project.edit("examples/small_mlp.py", "ReLU", "Tanh")
    with pytest.raises(UserError, match=r"small_mlp\.py has changed since small_mlp was fitted"):
        load_model(project.results, "small_mlp")
    assert project.run_aside() == {"validate_small_mlp": 2, "fit_small_mlp": 1}
    (project.folder / "examples/small_mlp.py").unlink()
    with pytest.raises(UserError, match=r"small_mlp\.py .* is missing"):
        load_model(project.results, "small_mlp")


@pytest.mark.slow
def test_a_study_runs_with_no_methods(tmp_path):
    project = Project.create(tmp_path, methods=[], studies=["convergence"])
    assert not project.run().trained
    assert pd.read_csv(project.folder / TABLE).empty
    page = (project.results / "report.html").read_text()
    assert 'id="convergence"' in page
    assert 'id="table"' not in page
    assert "is in MLflow" in project.python("-m", "usps_srm", "track").output
