"""Logging again from result files, beside what users have added."""

import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import mlflow.artifacts
import pytest
from mlflow_stores import USPS_SRM, client_of, experiment_id, models_by_name, runs_by_name

from usps_srm.common.errors import UserError
from usps_srm.common.storage import read_record
from usps_srm.runs.folder import Run
from usps_srm.tracking.connection import connect
from usps_srm.tracking.experiment import VIEW
from usps_srm.tracking.restore import log_folder, restore
from usps_srm.tracking.store import Store

NOTE = "mlflow.note.content"


@pytest.fixture
def project(small, tmp_path):
    return small.copy(tmp_path / "a copy")


def ids(runs):
    return {name: run.info.run_id for name, run in runs.items()}


def test_a_moved_folder_keeps_its_runs_and_finds_its_artifacts(project, tmp_path):
    restore(project.folder / "results", None)
    client = client_of(project)
    mine = client.create_run(experiment_id(client), run_name="mine").info.run_id
    client.log_text(mine, "kept", "mine.txt")
    client.set_terminated(mine)
    before = runs_by_name(client)
    moved = type(project)(project.folder.rename(tmp_path / "moved 100%"))
    for file in [*moved.folder.glob("results/mlartifacts/*/*/artifacts/report.html")]:
        file.unlink()
    shutil.rmtree(moved.folder / "results/mlartifacts/tiny/models")

    moved.execute([*USPS_SRM, "track"])

    client = client_of(moved)
    assert ids(runs_by_name(client)) == ids(before)
    assert Path(client.download_artifacts(mine, "mine.txt")).read_text() == "kept"
    assert "report.html" in {f.path for f in client.list_artifacts(before["summary"].info.run_id)}
    models = client.search_logged_models([experiment_id(client)])
    assert len(models) == 4
    for model in models:  # by location: this process has cached the old one under the model's id
        files = mlflow.artifacts.list_artifacts(model.artifact_location)
        assert "MLmodel" in {Path(file.path).name for file in files}
    assert not project.folder.exists()


def test_changed_results_replace_our_runs_and_keep_what_users_added(project):
    restore(project.folder / "results", None)
    client = client_of(project)
    before = ids(runs_by_name(client))
    path = project.results / "methods/trees/result.json"
    result = read_record(path)
    loser = next(c for c in result["candidates"] if not c["chosen"])
    dropped = f"trees: max_depth={loser['setting']['max_depth']}, n_estimators=5"
    client.set_tag(before["trees"], NOTE, "look at this")
    client.set_tag(before["trees: seed 0"], "reviewer", "me")
    client.set_tag(before[dropped], NOTE, "nearly won")
    under = {"mlflow.parentRunId": before["trees"]}
    mine = client.create_run(experiment_id(client), tags=under, run_name="mine").info.run_id
    client.set_terminated(mine)
    result["candidates"].remove(loser)
    winner = {name for name in before if name.startswith("trees: max")} - {dropped}
    result["error_pct"] = result["seeds"][0]["error_pct"] = 12.5
    project.rewrite_record("methods/trees/result.json", **result)

    for _ in range(2):
        restore(project.folder / "results", None)
        runs = runs_by_name(client)
        added = {"mine", f"{dropped} (superseded)", f"trees: {result['label']}"}
        assert set(runs) == set(before) - {dropped} - winner | added
        assert runs["trees"].data.metrics["test_error_pct"] == 12.5
        assert runs["trees"].data.tags[NOTE] == "look at this"
        assert runs["trees: seed 0"].data.tags["reviewer"] == "me"
        assert runs[f"{dropped} (superseded)"].data.tags[NOTE] == "nearly won"
        for name in ("mine", "trees: seed 1", f"{dropped} (superseded)"):
            assert runs[name].data.tags["mlflow.parentRunId"] == runs["trees"].info.run_id
        assert runs["backprop"].info.run_id == before["backprop"]
        assert len(client.search_logged_models([experiment_id(client)])) == 4

    client.delete_experiment(experiment_id(client))
    restore(project.folder / "results", None)
    assert set(runs_by_name(client)) == set(runs)


def test_a_method_that_leaves_and_returns_is_ranked_once_with_its_name_and_note(project):
    def log(methods):
        config = Run(project.results).config().model_copy(update={"methods": methods})
        store = Store.choose(project.folder / "results", None)
        with patch.object(Run, "config", return_value=config), connect(store) as client:
            log_folder(client, store, Run(project.results), only=True)
        found = client.search_runs([experiment_id(client)], VIEW["searchFilter"])
        return sorted(run.info.run_name for run in found)

    client = client_of(project)
    log(["knn", "backprop"])
    knn = runs_by_name(client)["knn"].info.run_id
    client.set_tag(knn, NOTE, "simple")
    client.set_tag(knn, "mlflow.runColor", "#123456")
    client.update_run(knn, name="my neighbours")
    client.set_logged_model_tags(models_by_name(client)["backprop"].model_id, {NOTE: "mine"})

    assert log(["net"]) == ["net", "summary"]
    assert runs_by_name(client)["my neighbours (superseded)"].data.tags[NOTE] == "simple"
    assert set(models_by_name(client)) == {"net", "backprop"}
    assert log(["knn"]) == ["my neighbours", "summary"]
    runs = runs_by_name(client)
    assert not [name for name in runs if "superseded" in name]
    tags = runs["my neighbours"].data.tags
    assert (tags[NOTE], tags["mlflow.runColor"]) == ("simple", "#123456")


def test_a_row_whose_code_has_changed_gets_its_runs_and_no_model(project, capsys):
    (project.folder / "results/mlflow.db").unlink()
    project.edit("woods/trees.py", "ExtraTrees", "RandomForest")
    restore(project.folder / "results", None)
    assert "trees has no logged model. woods.Trees has changed" in capsys.readouterr().err
    assert "trees: seed 0" in runs_by_name(client_of(project))
    assert set(models_by_name(client_of(project))) == {"backprop", "knn", "net"}


def test_two_writers_after_a_kill_leave_one_sound_store(project, small):
    results = project.folder / "results"
    (results / "mlflow.db").unlink()
    shutil.copytree(project.results, results / "other")
    shutil.copytree(project.results, results / "reference")

    def start(command):
        return subprocess.Popen(command, cwd=project.folder, env=project.environment)

    def killed_while_a_run_is_open(process):
        while process.poll() is None:
            time.sleep(0.005)
            if (results / "mlflow.db").exists():
                # The read lock keeps the writer from finishing that run before the kill lands.
                with closing(sqlite3.connect(results / "mlflow.db", timeout=60)) as database:
                    database.execute("BEGIN")
                    statuses = [row[0] for row in database.execute("SELECT status FROM runs")]
                    if len(statuses) > 3 and "RUNNING" in statuses:
                        process.kill()
                        return process.wait() != 0
        return False

    assert killed_while_a_run_is_open(start([*USPS_SRM, "track"]))
    writers = [start([*USPS_SRM, "track"]) for _ in range(2)]
    assert [writer.wait(600) for writer in writers] == [0, 0]

    client = client_of(project)
    expected = set(runs_by_name(client_of(small)))
    assert set(runs_by_name(client)) == set(runs_by_name(client, "other")) == expected
    assert client.get_experiment_by_name("usps-srm/reference") is None
    assert not client.search_runs(["0"])


def test_faults_are_plain_messages(project, tmp_path):
    results = project.folder / "results"
    with pytest.raises(UserError, match="no finished run"):
        restore(tmp_path / "empty", None)
    with pytest.raises(UserError, match="must be sqlite"):
        restore(results, "./mlruns")
    with pytest.raises(UserError, match=r"a \? ends the path"):
        restore(results, f"sqlite:///{tmp_path}/why?/mlflow.db")
    (results / "mlflow.db").write_text("not a database" * 100)
    with pytest.raises(UserError, match="not a database"):
        restore(results, None)


def test_runs_on_earlier_data_and_files_of_dropped_studies_leave_the_view(
    finished, tmp_path, capsys
):
    project = finished.copy(tmp_path / "a copy")
    project.configure(studies=["capacity"])
    project.run("results/tiny/report.html")
    restore(project.folder / "results", None)
    client = client_of(project)
    summary = runs_by_name(client)["summary"].info.run_id
    places = None, "figures", "studies"
    files = {f.path for at in places for f in client.list_artifacts(summary, at)}
    assert {"figures/capacity.png", "studies/shattering.csv"} <= files
    assert not {"structures.csv", "figures/structures.png"} & files

    project.configure(test="train.npz")
    project.run("results/tiny/methods/knn/result.json")
    restore(project.folder / "results", None)
    assert {run.data.tags.get("method") for run in runs_by_name(client).values()} == {"knn"}
    assert "Warning: backprop is not logged." in capsys.readouterr().err
