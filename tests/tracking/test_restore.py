"""Logging again from result files, beside what users have added."""

import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import mlflow.artifacts
import pytest
from mlflow_stores import USPS_SRM, client_of, experiment_id, runs_by_name

from usps_srm.errors import UserError
from usps_srm.storage import read_record
from usps_srm.tracking.restore import restore

NOTE = "mlflow.note.content"


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path / "a copy")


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
    path = project.results / "methods/local_srm/result.json"
    result = read_record(path)
    loser = next(c for c in result["candidates"] if not c["chosen"])
    dropped = f"local_srm: {loser['label']}"
    client.set_tag(before["local_srm"], NOTE, "look at this")
    client.set_tag(before["local_srm: seed 0"], "reviewer", "me")
    client.set_tag(before[dropped], NOTE, "nearly won")
    under = {"mlflow.parentRunId": before["local_srm"]}
    mine = client.create_run(experiment_id(client), tags=under, run_name="mine").info.run_id
    client.set_terminated(mine)
    result["candidates"].remove(loser)
    result["error_pct"] = result["seeds"][0]["error_pct"] = 12.5
    project.rewrite_record("methods/local_srm/result.json", **result)

    for _ in range(2):
        restore(project.folder / "results", None)
        runs = runs_by_name(client)
        assert set(runs) == set(before) - {dropped} | {"mine", f"{dropped} (superseded)"}
        assert runs["local_srm"].data.metrics["test_error_pct"] == 12.5
        assert runs["local_srm"].data.tags[NOTE] == "look at this"
        assert runs["local_srm: seed 0"].data.tags["reviewer"] == "me"
        assert runs[f"{dropped} (superseded)"].data.tags[NOTE] == "nearly won"
        for name in ("mine", "local_srm: seed 1", f"{dropped} (superseded)"):
            assert runs[name].data.tags["mlflow.parentRunId"] == runs["local_srm"].info.run_id
        assert runs["backprop"].info.run_id == before["backprop"]
        assert len(client.search_logged_models([experiment_id(client)])) == 4

    client.delete_experiment(experiment_id(client))
    restore(project.folder / "results", None)
    assert set(runs_by_name(client)) == set(runs)


def test_two_writers_after_a_kill_leave_one_sound_store(project, finished):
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
    expected = set(runs_by_name(client_of(finished)))
    assert set(runs_by_name(client)) == set(runs_by_name(client, "other")) == expected
    assert client.get_experiment_by_name("usps-srm/reference") is None
    assert not client.search_runs(["0"])


def test_faults_are_plain_messages(project, tmp_path):
    results = project.folder / "results"
    with pytest.raises(UserError, match="no finished run"):
        restore(tmp_path / "empty", None)
    with pytest.raises(UserError, match="must be sqlite"):
        restore(results, "./mlruns")
    (results / "mlflow.db").write_text("not a database" * 100)
    with pytest.raises(UserError, match="not a database"):
        restore(results, None)


def test_runs_on_earlier_data_and_files_of_dropped_studies_leave_the_view(project, capsys):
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
