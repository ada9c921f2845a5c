"""The workflow against a real `mlflow server`, first down and then up."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from mlflow_stores import USPS_SRM, client_of, free_port, runs_by_name
from projects import Project

from usps_srm.storage import read_record
from usps_srm.tracking.store import Store

pytestmark = pytest.mark.slow

ODD = "a'b\"<i>%s"
OWN = {"ridge": {"sklearn": "sklearn.linear_model.RidgeClassifier", "grid": {"alpha": [1, 10]}}}


@contextmanager
def mlflow_server(folder, port):
    folder.mkdir()
    command = [sys.executable, "-m", "mlflow", "server", "--port", str(port), "--workers", "1"]
    command += ["--host", "127.0.0.1", "--backend-store-uri", f"sqlite:///{folder}/server.db"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            assert server.poll() is None
            yield
        finally:
            server.terminate()


def test_a_fault_or_change_of_the_store_never_costs_training(tmp_path):
    port = free_port()
    uri = f"http://me:secret@127.0.0.1:{port}"
    project = Project.create(tmp_path / "p", methods=["knn"], own_methods=OWN, tracking_uri=uri)

    down = project.run(check=False)
    assert down.returncode != 0
    assert f"Warning: cannot log to MLflow at http://127.0.0.1:{port}" in down.output
    assert "nothing will be trained" in down.output
    assert "secret" not in down.output
    assert "Traceback" not in down.output
    assert (project.results / "error_table.csv").exists()
    assert (project.results / "report.html").exists()

    with mlflow_server(tmp_path / "server", port):
        assert set(project.run().jobs) == {"track_results", "all"}
        client = client_of(project, uri)
        on_server = runs_by_name(client)
        assert {"knn", "ridge", "ridge: alpha=10", "ridge: seed 1", "summary"} <= set(on_server)
        files = client.list_artifacts(on_server["summary"].info.run_id)
        assert "report.html" in {file.path for file in files}
        shown = project.execute([*USPS_SRM, "dashboard", "--tracking-uri", uri]).output
        assert f"tiny: http://127.0.0.1:{port}/#/experiments/" in shown
    assert not list(project.folder.rglob("mlflow.db"))

    project.configure(tracking_uri=None)
    assert set(project.run().jobs) == {"track_results", "all"}
    (project.folder / "results/mlflow.db").unlink()
    assert set(project.run().jobs) == {"track_results", "all"}
    assert set(runs_by_name(client_of(project))) == set(on_server)
    assert not project.run().jobs


def test_a_method_is_logged_as_it_finishes_unless_the_store_is_busy(finished, tmp_path):
    project = finished.copy(tmp_path / "p")
    database = project.folder / "results/mlflow.db"
    database.unlink()
    (project.results / "tracking/last_attempt.json").unlink()
    (project.results / "config.yaml").unlink()
    candidates = read_record(project.results / "methods/knn/result.json")["candidates"]
    for candidate in candidates:
        candidate["label"] = candidate["label"].replace("neighbours=", ODD)
    project.rewrite_record("methods/knn/result.json", candidates=candidates)
    script = "from pathlib import Path; from usps_srm.jobs.track_methods import run; "
    script += "run(Path('results/tiny'), ['knn', 'unfinished'], Path('results/offered'))"
    job = [sys.executable, "-X", "importtime", "-c", script]

    with Store.choose(project.folder / "results", None).lock:
        assert "mlflow.tracking" not in project.execute(job).output
    assert not database.exists()
    assert "mlflow.tracking" in project.execute(job).output
    runs = runs_by_name(client_of(project))
    assert {"knn", f"knn: {ODD}1", "knn: seed 0"} <= set(runs)
    assert runs["knn"].data.params["setting"].startswith(ODD)
    assert "mlflow.tracking" not in project.execute(job).output
