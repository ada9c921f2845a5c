"""The experiment of a results folder, and the link that opens it on a useful view."""

import json

from mlflow import MlflowClient

from usps_srm.tracking.connection import EXPERIMENT_PREFIX
from usps_srm.tracking.store import Store

VIEW_KEY = "usps-srm"
# What the UI's Share button stores.
VIEW = {
    # Sorting by a metric flattens the tree, which would mix children in with the methods.
    "searchFilter": "tags.kind != 'seed' and tags.kind != 'candidate'",
    "orderByKey": "metrics.`test_error_pct`",
    "orderByAsc": True,
    "selectedColumns": [
        "metrics.`paper_pct`",
        "metrics.`test_error_pct`",
        "metrics.`validation_error_pct`",
        "params.`setting`",
        "tags.`standing`",
    ],
}


def open_experiment(client: MlflowClient, store: Store, name: str) -> str:
    """Its id. It is made, or brought back from the bin, as needed."""
    experiment = client.get_experiment_by_name(EXPERIMENT_PREFIX + name)
    if experiment is None:
        tags = {
            "mlflow.experimentKind": "custom_model_development",
            f"mlflow.sharedViewState.{VIEW_KEY}": json.dumps(VIEW),
        }
        location = (store.artifacts / name).as_uri() if store.artifacts else None
        return client.create_experiment(EXPERIMENT_PREFIX + name, location, tags)
    if experiment.lifecycle_stage == "deleted":
        client.restore_experiment(experiment.experiment_id)
    return experiment.experiment_id


def links(client: MlflowClient, address: str, names: list[str] | None = None) -> dict[str, str]:
    """By name, to our experiments: all of them, or those named."""
    found = client.search_experiments(filter_string=f"name LIKE '{EXPERIMENT_PREFIX}%'")
    ids = {each.name.removeprefix(EXPERIMENT_PREFIX): each.experiment_id for each in found}
    query = f"workflowType=machine_learning&viewStateShareKey={VIEW_KEY}"
    return {
        name: f"{address.rstrip('/')}/#/experiments/{ids[name]}/runs?{query}"
        for name in sorted(ids)
        if names is None or name in names
    }
