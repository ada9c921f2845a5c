"""The workflow's jobs. They import MLflow only when they have work, as that takes seconds."""

import sys
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from usps_srm.common.errors import UserError
from usps_srm.runs.folder import Run
from usps_srm.tracking.entries import method_entries
from usps_srm.tracking.receipts import is_due, note_attempt, void_receipt, write_receipt
from usps_srm.tracking.store import Store


def track_method(
    folder: Path,
    methods: list[str],
    offered: Path,
    tracking_uri: str | None = None,
    upload_data: bool = False,
) -> None:
    """Shows the methods that have finished so far, if that is cheap. It only ever warns."""
    offered.parent.mkdir(exist_ok=True)
    offered.touch()
    store = Store.choose(folder.parent, tracking_uri, upload_data)
    void_receipt(folder, store)
    try:
        # A busy store is left to a later job, as waiting would keep a core from training.
        with suppress(Timeout), store.lock.acquire(blocking=False):
            _log_if_due(store, Run(folder), methods)
    except Exception as error:  # nothing may stop training
        print(f"Warning: {error}\nTraining goes on; the last step tries again.", file=sys.stderr)


def track_results(
    folder: Path, receipt: Path, tracking_uri: str | None = None, upload_data: bool = False
) -> None:
    """Logs all that the store lacks of a finished run."""
    from usps_srm.tracking.connection import connect
    from usps_srm.tracking.restore import log_folder

    store = Store.choose(folder.parent, tracking_uri, upload_data)
    try:
        with connect(store) as client:
            log_folder(client, store, Run(folder), only=True)
    except UserError as error:
        raise UserError(
            f"{error}\nThe table and all other results are complete in {folder}. "
            "Run the same command again to log them; nothing will be trained."
        ) from None
    write_receipt(receipt, store)


def _log_if_due(store: Store, run: Run, methods: list[str]) -> None:
    entries, _ = method_entries(run, methods)  # the others are still being made
    digests = {entry.key: entry.digest for entry in entries if not entry.parent}
    if is_due(run.folder, store, digests, {e.key: e.ended - e.started for e in entries}):
        from usps_srm.tracking.connection import connect
        from usps_srm.tracking.restore import log_entries

        note_attempt(run.folder, store, digests)
        with connect(store) as client:
            log_entries(client, store, run, entries)
