"""The workflow against a real `mlflow server`, and against one that is down."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from mlflow_stores import USPS_SRM, client_of, free_port, models_by_name, runs_by_name, seed_0

from usps_srm.common.errors import UserError
from usps_srm.common.storage import read_record
from usps_srm.tracking import track_methods, track_results
from usps_srm.tracking.store import Store

pytestmark = pytest.mark.slow

ODD = "a'b\"<i>%s"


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


def test_a_server_that_is_down_stops_a_run_before_any_training(small, tmp_path):
    project, port = small.copy(tmp_path / "p"), free_port()
    project.configure(epochs=1)
    (project.folder / "mlflow.py").write_text("raise SystemExit('the wrong mlflow')")
    down = project.run("--config", f"tracking_uri=http://me:secret@127.0.0.1:{port}", check=False)
    assert down.returncode != 0
    assert not down.jobs
    assert f"MLflow at http://127.0.0.1:{port}: the server is down" in down.output
    assert "secret" not in down.output
    assert "Traceback" not in down.output


def test_a_server_that_goes_down_later_costs_no_training(small, tmp_path, monkeypatch, capsys):
    results = small.copy(tmp_path / "p").results
    (results / "tracking/last_attempt.json").unlink()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{free_port()}")
    track_methods.run(results, ["knn"], results / "tracking/knn.offered")
    assert "Training goes on" in capsys.readouterr().err
    with pytest.raises(UserError, match=r"(?s)is down.*nothing will be trained"):
        track_results.run(results, results / "tracking/logged.json")


def test_the_configs_server_gets_everything_from_a_run_and_from_track(small, tmp_path, monkeypatch):
    import mlflow

    project, port = small.copy(tmp_path / "p"), free_port()
    uri = f"http://me:secret@127.0.0.1:{port}"
    (project.folder / "results/mlflow.db").unlink()
    project.configure(tracking_uri=uri)

    with mlflow_server(tmp_path / "server", port):
        assert set(project.run().jobs) == {"track_results", "all"}
        client = client_of(project, uri)
        on_server = runs_by_name(client)
        assert set(on_server) == set(runs_by_name(client_of(small)))
        files = client.list_artifacts(on_server["summary"].info.run_id)
        assert "report.html" in {file.path for file in files}
        monkeypatch.setattr("mlflow.tracking._tracking_service.utils._tracking_uri", uri)
        model = mlflow.pyfunc.load_model(models_by_name(client)["knn"].model_uri)
        pixels = np.load(project.folder / "test.npz")["x"]
        assert model.predict(pixels).tolist() == seed_0(project, "knn")

        client.delete_run(on_server["summary"].info.run_id)
        shown = project.execute([*USPS_SRM, "dashboard"]).output
        assert f"tiny: http://127.0.0.1:{port}/#/experiments/" in shown
        assert "summary" in runs_by_name(client)
    assert not list(project.folder.rglob("mlflow.db"))
    stored = [file for file in project.results.rglob("*") if file.is_file()]
    assert not [file for file in stored if b"me:secret" in file.read_bytes()]

    project.configure(tracking_uri=None)
    assert set(project.run().jobs) == {"track_results", "all"}
    (project.folder / "results/mlflow.db").unlink()
    assert set(project.run().jobs) == {"track_results", "all"}
    assert set(runs_by_name(client_of(project))) == set(on_server)
    assert not project.run().jobs


def test_a_method_is_logged_as_it_finishes_unless_the_store_is_busy(small, tmp_path):
    project = small.copy(tmp_path / "p")
    database = project.folder / "results/mlflow.db"
    database.unlink()
    (project.results / "tracking/last_attempt.json").unlink()
    (project.results / "config.yaml").unlink()
    candidates = read_record(project.results / "methods/knn/result.json")["candidates"]
    for candidate in candidates:
        candidate["label"] = candidate["label"].replace("neighbours=", ODD)
        candidate["setting"] = {"k": candidate["label"]}
    project.rewrite_record("methods/knn/result.json", candidates=candidates)
    script = "from pathlib import Path; from usps_srm.tracking.track_methods import run; "
    script += "run(Path('results/tiny'), ['knn', 'unfinished'], Path('results/offered'))"
    job = [sys.executable, "-X", "importtime", "-c", script]

    with Store.choose(project.folder / "results", None).lock:
        assert "mlflow.tracking" not in project.execute(job).output
    assert not database.exists()
    assert "mlflow.tracking" in project.execute(job).output
    runs = runs_by_name(client_of(project))
    assert {"knn", f"knn: k={ODD}1", "knn: seed 0"} <= set(runs)
    assert runs["knn"].data.params["setting"].startswith(ODD)
    assert "mlflow.tracking" not in project.execute(job).output
