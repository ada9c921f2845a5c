"""Reading what a project has logged, as a user's script would."""

import socket
import sys

import usps_srm.tracking  # noqa: F401  # turns MLflow's telemetry off

USPS_SRM = [sys.executable, "-m", "usps_srm"]


def client_of(project, uri=None):
    from mlflow import MlflowClient

    return MlflowClient(uri or f"sqlite:///{project.folder}/results/mlflow.db")


def experiment_id(client, name="tiny"):
    return client.get_experiment_by_name(f"usps-srm/{name}").experiment_id


def runs_by_name(client, name="tiny"):
    """The runs in view, having checked that none is doubled or unfinished."""
    runs = client.search_runs([experiment_id(client, name)])
    by_name = {run.info.run_name: run for run in runs}
    assert len(by_name) == len(runs)
    assert {run.info.status for run in runs} == {"FINISHED"}
    return by_name


def models_by_name(client, name="tiny"):
    models = client.search_logged_models([experiment_id(client, name)])
    by_name = {model.name: model for model in models}
    assert len(by_name) == len(models)
    return by_name


def seed_0(project, method):
    rows = project.predictions().query("method == @method and seed == 0")
    return rows["predicted"].astype(str).tolist()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
