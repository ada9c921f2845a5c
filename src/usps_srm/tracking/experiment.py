"""The experiment of a results folder, and the link that opens it on a useful view."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Experiment, ViewType
from mlflow.exceptions import MlflowException

from usps_srm.tracking.store import Store

PREFIX = "usps-srm/"
# An experiment is known by these two tags, as its name may be taken, or changed by a user.
PROJECT, FOLDER = "usps_srm.project", "usps_srm.folder"
PARENT = "mlflow.parentRunId"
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
    experiment = our_experiments(client, store).get(name)
    if experiment is None:
        tags = {PROJECT: store.project, FOLDER: name, view_tag: view}
        tags["mlflow.experimentKind"] = "custom_model_development"
        location = (store.artifacts / name).as_uri() if store.artifacts else None
        return with_a_free_name(
            store, name, lambda free: client.create_experiment(free, location, tags)
        )
    if experiment.lifecycle_stage == "deleted":
        client.restore_experiment(experiment.experiment_id)
    if experiment.tags.get(view_tag) != view:
        client.set_experiment_tag(experiment.experiment_id, view_tag, view)
    return experiment.experiment_id


def our_experiments(client: MlflowClient, store: Store) -> dict[str, Experiment]:
    """By the name of their folder."""
    ours = f"tags.`{PROJECT}` = '{store.project}'"
    found = client.search_experiments(ViewType.ALL, filter_string=ours)
    return {experiment.tags[FOLDER]: experiment for experiment in found}


def with_a_free_name(store: Store, name: str, use: Callable[[str], Any]) -> Any:
    """By trying, since another project may take a name at any moment, and hide that from us."""
    try:
        return use(PREFIX + name)
    except MlflowException:
        return use(f"{PREFIX}{name} ({store.project})")


def every(search: Callable[..., Any], experiment: str) -> Iterator[Any]:
    """All pages of a search."""
    page = search([experiment])
    yield from page
    while page.token:
        page = search([experiment], page_token=page.token)
        yield from page


def ranking_link(address: str, experiment: str) -> str:
    query = f"workflowType=machine_learning&viewStateShareKey={VIEW_KEY}"
    return f"{address.rstrip('/')}/#/experiments/{experiment}/runs?{query}"
