"""Log the results that are there, without training."""

import sys
from pathlib import Path

from mlflow import MlflowClient

from usps_srm.common.errors import UserError
from usps_srm.runs.folder import Run
from usps_srm.tracking.choice import no_run, runs_by_store
from usps_srm.tracking.connection import connect
from usps_srm.tracking.entries import Entry, method_groups, summary_entry
from usps_srm.tracking.experiment import open_experiment
from usps_srm.tracking.mirror import Mirror
from usps_srm.tracking.store import Store


def restore(results: Path, tracking_uri: str | None) -> None:
    """Log what its store lacks of every `results/<name>/`."""
    if not (stores := runs_by_store(results, tracking_uri)):
        raise no_run(results)
    for store, runs in stores.items():
        with connect(store) as client:
            for run in runs:
                how = "is" if log_folder(client, store, run) else "is only partly"
                print(f"{run.folder} {how} in MLflow at {store.shown}")


def log_folder(client: MlflowClient, store: Store, run: Run, only: bool = False) -> bool:
    """Whether it was whole. Only the workflow may say `only`: else config.yaml may be older."""
    entries, faults = _entries(run) if run.is_finished else _entries_so_far(run)
    if faults and only:
        raise UserError(faults[0])
    for fault in faults:
        print(f"Warning: {fault}", file=sys.stderr)
    Mirror(client, open_experiment(client, store, run.folder.name), run).show(entries, only)
    return run.is_finished and not faults


def _entries(run: Run) -> tuple[list[Entry], list[str]]:
    entries: list[Entry] = []
    try:
        config = run.config()
        groups, faults = method_groups(run, config.methods)
        entries = [entry for group in groups for entry in group]
        if not faults:
            entries.append(summary_entry(run, config.methods, config.studies))
    except UserError as error:
        faults = [f"the summary is not logged. {error}"]
    return entries, faults


def _entries_so_far(run: Run) -> tuple[list[Entry], list[str]]:
    """A method that is not sound yet is no fault: it is being made."""
    groups, _ = method_groups(run, [folder.name for folder in sorted(run.folder.glob("methods/*"))])
    return [entry for group in groups for entry in group], []
