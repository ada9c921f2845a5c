"""The workflow's notes on what it has logged, which spare it opening the store."""

import time
from pathlib import Path
from typing import Any

from usps_srm.storage import read_record, write_record
from usps_srm.tracking.store import Store

PAUSE_SECONDS = 30


def store_generation(store: Store, receipt: Path) -> int:
    """Goes up when a database that was logged to has gone, so that the workflow logs again."""
    if not receipt.exists():
        return 0
    deleted = store.database is not None and not store.database.exists()
    return int(read_record(receipt)["generation"]) + deleted


def is_due(folder: Path, store: Store, digests: dict[str, str], seconds: dict[str, float]) -> bool:
    """Opening the store costs more than training a tiny method, so those go in batches."""
    if not _ledger(folder).exists():
        return True
    last: dict[str, Any] = read_record(_ledger(folder))
    offered = last["digests"] if last["store"] == store.identity else {}
    new = [method for method, digest in digests.items() if offered.get(method) != digest]
    waited = max(time.time() - last["time"], sum(seconds[method] for method in new))
    return bool(new) and waited >= PAUSE_SECONDS


def note_attempt(folder: Path, store: Store, digests: dict[str, str]) -> None:
    record = {"store": store.identity, "digests": digests, "time": time.time()}
    write_record(_ledger(folder), record)


def _ledger(folder: Path) -> Path:
    return folder / "tracking/last_attempt.json"
