"""What reruns when, and what can never change a result."""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from projects import EVERYTHING, TABLE, Project

from usps_srm.cli.session import Session
from usps_srm.workflow.job import flat

pytestmark = pytest.mark.slow


def edit(project, module):
    """Without a newer time stamp, as when an older branch is checked out."""
    path = project.folder / "src/usps_srm" / module
    path.write_text(path.read_text() + "\nEDITED = 1\n")
    os.utime(path, (0, 0))


def standings(project):
    return {
        path.parent.name: [
            (c["label"], c["errors"], c["chosen"])
            for c in json.loads(path.read_text())["candidates"]
        ]
        for path in project.results.glob("methods/*/selection.json")
    }


def test_a_copy_with_no_notes_of_snakemakes_a_new_version_and_a_comment_has_nothing_to_do(
    finished, tmp_path
):
    project = finished.copy(tmp_path)
    shutil.rmtree(project.folder / ".snakemake")
    project.edit("src/usps_srm/__init__.py", '__version__ = "', '__version__ = "1')
    project.edit("src/usps_srm/common/storage.py", "import json", "# A comment.\nimport json")
    assert "Nothing to be done" in project.run().output


def test_the_table_agrees_with_the_predictions_and_the_test_file(finished):
    rows, table = finished.predictions(), pd.read_csv(finished.results / "error_table.csv")
    labels = np.load(finished.folder / "test.npz")["y"]
    assert rows["label"].tolist() == labels[rows["index"]].tolist()
    assert len(rows) == len(table) * 2 * len(labels)
    rates = (
        100 * (rows["label"] != rows["predicted"]).groupby([rows["method"], rows["seed"]]).mean()
    )
    table = table.set_index("method").sort_index()
    np.testing.assert_allclose(table["error_pct"], rates.groupby("method").mean(), atol=1e-4)
    np.testing.assert_allclose(table["seed_sd_pct"], rates.groupby("method").std(), atol=1e-4)
    gains = table["error_pct"]["backprop"] - table["error_pct"].drop("backprop")
    np.testing.assert_allclose(table["gain_pct"].drop("backprop"), gains, atol=2e-4)
    assert table[["paper_pct", "verdict", "paper_gain_pct"]].isna().all(axis=None)


def test_no_fit_or_choice_lies_downstream_of_the_test_labels():
    steps = Session(EVERYTHING).steps

    def rules_downstream_of(name):
        files = {Path("results/beyond/data", name)}
        for _ in steps:
            found = [step for step in steps if files & set(flat(step.inputs))]
            files |= {file for step in found for file in step.files}
        return {step.rule for step in found}

    choosing = ("validate_", "select_")
    fitting = ("fit_", "measure_", "study_local")
    informed = rules_downstream_of("test_labels.npz")
    assert {"score_method", "write_report"} <= informed
    assert not [rule for rule in informed if rule.startswith(choosing + fitting)]
    shown = rules_downstream_of("test_images.npz")
    assert "fit_backprop" in shown
    assert not [rule for rule in shown if rule.startswith(choosing)]


def test_an_edit_reruns_what_it_can_change_and_no_more(finished, tmp_path):
    project = finished.copy(tmp_path)

    def planned():
        return set(re.findall(r"rule (\w+):", project.run("--dry-run").output))

    edit(project, "reporting/drawing.py")
    edit(project, "studies/structures/figure.py")
    edit(project, "methods/smoothing.py")  # which holds no code that trains
    drawing = {rule for rule in planned() if not rule.startswith("plot_")}
    assert drawing == {"write_report", "track_results", "all"}
    edit(project, "estimators/local/closed_form.py")
    for file in project.results.glob("methods/local_srm/validate/*/*"):
        os.utime(file, (4e9, 4e9))  # as from a machine whose clock is ahead
    rules = planned()
    assert {"validate_local_srm", "fit_local_srm", "tabulate_errors"} <= rules
    assert not {"fit_backprop", "fit_knn", "fit_structures"} & rules


def test_one_core_predicts_what_two_do(tabulated, project):
    shutil.rmtree(project.results.parent)
    assert len(project.run(TABLE, cores=1).trained) == 6
    pd.testing.assert_frame_equal(project.predictions(), tabulated.predictions())


def test_shuffled_test_labels_are_noticed_but_change_no_prediction_or_choice(tabulated, project):
    path = project.folder / "test.npz"
    x, y = np.load(path).values()
    np.savez(path, x=x, y=np.random.default_rng(0).permutation(y))
    shutil.rmtree(project.folder / "results/.fits")
    shutil.rmtree(project.results / "methods")
    project.run_here()
    before, after = tabulated.predictions(), project.predictions()
    assert (before["label"] != after["label"]).mean() > 0.5
    pd.testing.assert_series_equal(after["predicted"], before["predicted"])
    assert standings(project) == standings(tabulated) != {}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("seed=3", "seed: unknown key"),
        ("tracking_uri=./mlruns", "must be sqlite"),
        ("own_methods={a: {sklearn: sklearn.svm.SCV}}", "own_methods.a: cannot build"),
    ],
)
def test_a_bad_config_stops_the_run_before_any_job(tmp_path, setting, message):
    project = Project.create(tmp_path)
    run = project.run("--config", setting, check=False)
    assert run.returncode != 0
    assert message in run.output
    assert "Traceback" not in run.output
    assert not list(project.results.rglob("*.*"))
