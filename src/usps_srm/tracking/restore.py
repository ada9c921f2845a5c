"""Log finished results, without training."""

from pathlib import Path

import yaml
from mlflow import MlflowClient

from usps_srm.errors import UserError
from usps_srm.tracking.connection import connect
from usps_srm.tracking.entries import finished_results, method_entries, summary_entry
from usps_srm.tracking.experiment import open_experiment
from usps_srm.tracking.mirror import Mirror
from usps_srm.tracking.store import Store

FINISHED = ("config.yaml", "provenance.json", "error_table.csv", "data/summary.json")


def restore(results: Path, tracking_uri: str | None) -> None:
    """Log what the store lacks of every finished `results/<name>/`."""
    store, folders = Store.choose(results, tracking_uri), finished_folders(results)
    if not folders:
        raise nothing_finished(results)
    with connect(store) as client:
        for folder in folders:
            log_folder(client, store, folder)
            print(f"{folder} is in MLflow at {store.shown}")


def finished_folders(results: Path) -> list[Path]:
    return [
        folder
        for folder in sorted(results.glob("*"))
        if folder.name != "reference" and all((folder / file).exists() for file in FINISHED)
    ]


def nothing_finished(results: Path) -> UserError:
    return UserError(f"{results.resolve()} holds no finished run. Run the workflow first.")


def log_folder(client: MlflowClient, store: Store, folder: Path, only: bool = False) -> None:
    """Only the workflow may say `only`: while it runs, config.yaml is the previous run's."""
    config = yaml.safe_load((folder / "config.yaml").read_text(encoding="utf-8"))
    results = finished_results(folder, config["methods"])
    entries = [entry for result in results for entry in method_entries(folder, result)]
    if len(results) == len(config["methods"]):
        summary = summary_entry(folder, results, config["studies"])
        if summary.tags["data_checksum"] == results[0]["data_checksum"]:
            entries.append(summary)
    Mirror(client, open_experiment(client, store, folder.name), folder).show(entries, only)
