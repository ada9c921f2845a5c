"""The store that a run's config chose, for the commands that read no config."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any

from usps_srm.common.errors import UserError
from usps_srm.common.pipeline_files import default_config
from usps_srm.common.storage import read_record, write_record
from usps_srm.runs.folder import Run
from usps_srm.tracking.store import Store, without_passwords


def configured(key: str) -> Any:
    return default_config().get(key)


def note_choice(run: Run, tracking_uri: str | None, upload_data: bool) -> None:
    """Only what overrides config/config.yaml, and never a password."""
    note: dict[str, str | None] = {}
    if tracking_uri != configured("tracking_uri"):
        note["uri"] = tracking_uri and without_passwords(tracking_uri)
    if upload_data != _may_all_upload():  # then it holds for this one server
        store = Store.choose(run.folder.parent, tracking_uri)
        note["upload_to"] = store.shown if upload_data else None
    write_record(_note(run), note)


def runs_by_store(results: Path, tracking_uri: str | None, upload: bool) -> dict[Store, list[Run]]:
    """Those that have started. What the arguments leave open is as each one chose."""
    stores = defaultdict(list)
    for run in map(Run.open, sorted(results.glob("[!.]*"))):
        if run.folder.name != "reference" and (run.is_finished or run.log_folder.is_dir()):
            note = read_record(_note(run)) if _note(run).exists() else {}
            store = Store.choose(results, tracking_uri or _uri_in(note))
            may = note["upload_to"] == store.shown if "upload_to" in note else _may_all_upload()
            stores[Store.choose(results, store.uri, upload or may)].append(run)
    return stores


def no_run(results: Path) -> UserError:
    return UserError(
        f"{results.resolve()} holds no finished run, and none that has started. "
        "Run the workflow first."
    )


def _may_all_upload() -> bool:
    return configured("upload_data") is True  # this file is unchecked here, and "false" is true


def _uri_in(note: dict[str, Any]) -> str | None:
    if "uri" not in note:
        return configured("tracking_uri")
    # Either of these may be the same address, with its password.
    known = filter(None, [os.environ.get("MLFLOW_TRACKING_URI"), configured("tracking_uri")])
    return next((uri for uri in known if without_passwords(uri) == note["uri"]), note["uri"])


def _note(run: Run) -> Path:
    return run.tracking_folder / "store.json"
