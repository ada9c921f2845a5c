"""What reruns when, and what can never change a result."""

import csv
import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from projects import TABLE, Project

pytestmark = pytest.mark.slow


def edit(project, module):
    """Without a newer time stamp, as when an older branch is checked out."""
    path = project.folder / "src/usps_srm" / module
    path.write_text(path.read_text() + "\n# edited\n")
    os.utime(path, (0, 0))


def standings(project):
    return {
        path.parent.name: [
            (c["label"], c["errors"], c["chosen"])
            for c in json.loads(path.read_text())["candidates"]
        ]
        for path in project.results.glob("methods/*/selection.json")
    }


def test_a_copy_with_other_time_stamps_and_no_notes_of_snakemakes_has_nothing_to_do(
    finished, tmp_path
):
    project = finished.copy(tmp_path)
    shutil.rmtree(project.folder / ".snakemake")
    for file in project.results.glob("data/*"):
        file.touch()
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


def test_no_fit_or_choice_lies_downstream_of_the_test_labels(finished, tmp_path):
    lines = finished.copy(tmp_path).run("--detailed-summary").output.splitlines()
    jobs = list(csv.DictReader([line for line in lines if "\t" in line], delimiter="\t"))

    def rules_downstream_of(name):
        files = {f"results/tiny/data/{name}"}
        for _ in jobs:
            found = [job for job in jobs if files & set(job["input-file(s)"].split(","))]
            files |= {job["output_file"] for job in found}
        return {job["rule"] for job in found}

    choosing = ("validate_", "select_")
    fitting = ("fit_", "measure_", "study_local")
    informed = rules_downstream_of("test_labels.npz")
    assert {"score_method", "write_report"} <= informed
    assert not [rule for rule in informed if rule.startswith(choosing + fitting)]
    shown = rules_downstream_of("test_images.npz")
    assert "fit_backprop" in shown
    assert not [rule for rule in shown if rule.startswith(choosing)]


def test_every_rule_has_a_log_threads_and_memory(project):
    with (project.folder / "Snakefile").open("a") as snakefile:
        snakefile.write(
            "\nfor r in workflow.rules:\n"
            "    if r.output:\n"
            "        print('RULE', r.name, bool(r.log), r.resources['_cores'].value,"
            " 'mem_mb' in r.resources)\n"
        )
    lines = [line.split() for line in project.run("--list-rules").output.splitlines()]
    rules = {words[1]: words[2:] for words in lines if words[:1] == ["RULE"]}
    assert {"validate_backprop", "fit_local_srm", "fetch_usps"} <= rules.keys()
    assert {name: r for name, r in rules.items() if r != ["True", "1", "True"]} == {}
    for file in (project.folder / "workflow/rules").iterdir():  # 1 is Snakemake's default too
        assert file.read_text().count(" threads: 1\n") == file.read_text().count(" shell:\n"), file


def test_the_papers_rows_are_trained_before_all_else(tmp_path):
    project = Project.create(tmp_path, own_methods={"mine": {"sklearn": "sklearn.svm.SVC"}})
    with (tmp_path / "Snakefile").open("a") as snakefile:
        snakefile.write("\nfor r in workflow.rules:\n    print('RULE', r.name, r.priority)\n")
    lines = [line.split() for line in project.run("--list-rules").output.splitlines()]
    priorities = {words[1]: float(words[2]) for words in lines if words[:1] == ["RULE"]}
    training = [rule for rule in priorities if rule.startswith(("validate_", "fit_", "study_"))]
    order = [rule.partition("_")[2] for rule in sorted(training, key=priorities.get, reverse=True)]
    assert order[:2] == ["backprop"] * 2
    assert set(order[2:10]) == {"weight_decay", "double_backprop", "smoothing", "local_srm"}
    assert priorities["score_method"] > max(map(priorities.get, training))


def test_editing_the_plots_retrains_nothing(finished, tmp_path):
    project = finished.copy(tmp_path)
    for module in (project.folder / "src/usps_srm/reporting").rglob("*.py"):
        edit(project, module)
    project.edit("src/usps_srm/studies/structures/figure.py", '"Percent"', '"In percent"')
    run = project.run("results/tiny/figures/structures.png")
    assert set(run.jobs) == {"plot_structures"}

    project.edit("src/usps_srm/studies/structures/jobs.py", "epochs=40", "epochs=4")
    planned = project.run("results/tiny/structures.csv", "--dry-run").output
    assert "fit_structures" in planned
    assert "rule measure_network_structures" not in planned


def test_editing_an_estimator_reruns_only_its_methods(project):
    edit(project, "estimators/local/closed_form.py")
    edit(project, "methods/smoothing.py")  # which holds no code that trains
    assert project.run(TABLE).trained == {"validate_local_srm": 1, "fit_local_srm": 1}


def test_a_new_setting_of_a_network_reruns_it_and_what_builds_on_it(project):
    run = project.run(TABLE, "--config", "grids={backprop: {learning_rate: [3e-2]}}")
    assert run.trained == {
        "validate_backprop": 1, "fit_backprop": 1, "validate_local_srm": 1, "fit_local_srm": 1,
    }  # fmt: skip
    assert "learning_rate=0.03" in run.output  # the table is printed


def test_one_more_candidate_trains_only_itself_and_loses_if_it_diverges(project):
    before = project.predictions()
    project.configure(grids={"backprop": {"learning_rate": [1e4, 0.02]}})
    run = project.run(TABLE)
    assert run.trained == {"validate_backprop": 1}
    assert "backprop with learning_rate=10000.0 diverged" in run.output
    assert "learning_rate=10000.0 diverged" in (project.results / "error_table.md").read_text()
    pd.testing.assert_frame_equal(project.predictions(), before)


def test_one_core_predicts_what_two_do(tabulated, project):
    shutil.rmtree(project.results)
    assert len(project.run(TABLE, cores=1).trained) == 6
    pd.testing.assert_frame_equal(project.predictions(), tabulated.predictions())


def test_shuffled_test_labels_are_noticed_but_change_no_prediction_or_choice(tabulated, project):
    path = project.folder / "test.npz"
    x, y = np.load(path).values()
    np.savez(path, x=x, y=np.random.default_rng(0).permutation(y))
    os.utime(path, (0, 0))
    project.run(TABLE)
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
