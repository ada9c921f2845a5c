"""The experiment of a results folder, and the link that opens it on a useful view."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from mlflow import MlflowClient

from usps_srm.tracking.connection import EXPERIMENT_PREFIX
from usps_srm.tracking.store import Store

NOTE = "mlflow.note.content"
SUPERSEDED = "superseded"
VIEW_KEY = "usps-srm"
COLUMNS = {  # with their widths in pixels
    "metrics.`test_error_pct`": 135,
    "metrics.`paper_pct`": 100,
    "metrics.`validation_error_pct`": 160,
    "params.`setting`": 260,
    "tags.`standing`": 380,
}
WIDTHS = {"attributes.`Run Name`": 320, **COLUMNS}
# What the UI stores for a saved view.
VIEW = {
    # Sorting by a metric flattens the tree, which would mix children in with the methods.
    "searchFilter": " and ".join(f"tags.kind != '{k}'" for k in ("seed", "candidate", SUPERSEDED)),
    "orderByKey": "metrics.`test_error_pct`",
    "orderByAsc": True,
    "selectedColumns": list(COLUMNS),
    "columnOrder": list(WIDTHS),
    "columnWidths": WIDTHS,
}


def open_experiment(client: MlflowClient, store: Store, name: str) -> str:
    """Its id. It is made, or brought back from the bin, as needed."""
    view_tag, view = f"mlflow.sharedViewState.{VIEW_KEY}", json.dumps(VIEW)
    experiment = client.get_experiment_by_name(EXPERIMENT_PREFIX + name)
    if experiment is None:
        tags = {"mlflow.experimentKind": "custom_model_development", view_tag: view}
        location = (store.artifacts / name).as_uri() if store.artifacts else None
        return client.create_experiment(EXPERIMENT_PREFIX + name, location, tags)
    if experiment.lifecycle_stage == "deleted":
        client.restore_experiment(experiment.experiment_id)
    if experiment.tags.get(view_tag) != view:
        client.set_experiment_tag(experiment.experiment_id, view_tag, view)
    return experiment.experiment_id


def every(search: Callable[..., Any], experiment: str) -> Iterator[Any]:
    """All pages of a search."""
    page = search([experiment])
    yield from page
    while page.token:
        page = search([experiment], page_token=page.token)
        yield from page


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
