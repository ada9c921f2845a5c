"""Log finished results, without training."""

import sys
from pathlib import Path

from mlflow import MlflowClient

from usps_srm.errors import UserError
from usps_srm.runs.folder import Run
from usps_srm.tracking.connection import connect
from usps_srm.tracking.entries import Entry, method_groups, summary_entry
from usps_srm.tracking.experiment import open_experiment
from usps_srm.tracking.mirror import Mirror
from usps_srm.tracking.store import Store


def restore(results: Path, tracking_uri: str | None) -> None:
    """Log what the store lacks of every finished `results/<name>/`."""
    store, runs = Store.choose(results, tracking_uri), finished_runs(results)
    if not runs:
        raise nothing_finished(results)
    with connect(store) as client:
        for run in runs:
            how = "is" if log_folder(client, store, run) else "is only partly"
            print(f"{run.folder} {how} in MLflow at {store.shown}")


def finished_runs(results: Path) -> list[Run]:
    return [run for run in map(Run, sorted(results.glob("*"))) if _is_shown(run)]


def _is_shown(run: Run) -> bool:
    return run.is_finished and run.folder.name != "reference"


def nothing_finished(results: Path) -> UserError:
    return UserError(f"{results.resolve()} holds no finished run. Run the workflow first.")


def log_folder(client: MlflowClient, store: Store, run: Run, only: bool = False) -> bool:
    """Whether it was whole. Only the workflow may say `only`: else config.yaml may be older."""
    entries, faults = _entries(run)
    if faults and only:
        raise UserError(faults[0])
    for fault in faults:
        print(f"Warning: {fault}", file=sys.stderr)
    Mirror(client, open_experiment(client, store, run.folder.name), run.folder).show(entries, only)
    return not faults


def _entries(run: Run) -> tuple[list[Entry], list[str]]:
    entries: list[Entry] = []
    try:
        config = run.config()
        groups, faults = method_groups(run, config.methods)
        entries = [entry for group in groups for entry in group]
        if not faults:
            ended = max(
                (parent.ended for parent, *_ in groups), default=run.table_file.stat().st_mtime
            )
            entries.append(summary_entry(run, config.studies, ended))
    except UserError as error:
        faults = [f"the summary is not logged. {error}"]
    return entries, faults
