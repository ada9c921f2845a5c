"""The workflow's notes on what it has logged, which spare it opening the store."""

import time
from pathlib import Path

from usps_srm.common.digests import content_version
from usps_srm.common.storage import read_record, write_record
from usps_srm.tracking.store import Store

BATCH_SECONDS = 30  # of training


def is_due(folder: Path, store: Store, digests: dict[str, str], seconds: dict[str, float]) -> bool:
    """Opening the store costs more than training a small method, so those go in batches."""
    last = read_record(_ledger(folder)) if _ledger(folder).exists() else {}
    offered = last["digests"] if last.get("store") == store.identity else {}
    new = [method for method, digest in digests.items() if offered.get(method) != digest]
    return sum(seconds[method] for method in new) >= BATCH_SECONDS


def note_attempt(folder: Path, store: Store, digests: dict[str, str]) -> None:
    write_record(_ledger(folder), {"store": store.identity, "digests": digests})


def _ledger(folder: Path) -> Path:
    return folder / "tracking/last_attempt.json"


def write_receipt(receipt: Path, store: Store) -> None:
    """One copy goes with the run's folder, and one stays with the store."""
    record = {"store": store.identity, "time": time.time()}
    for path in (receipt, _stub(receipt.parents[1], store)):
        write_record(path, record)


def void_receipt(folder: Path, store: Store) -> None:
    _stub(folder, store).unlink(missing_ok=True)


def is_honoured(receipt: Path, store: Store) -> bool:
    """Not if the database has gone, or was last told of another state of that folder."""
    has_store = store.database is None or store.database.exists()
    return has_store and content_version(receipt) == content_version(
        _stub(receipt.parents[1], store)
    )


def _stub(folder: Path, store: Store) -> Path:
    return store.results / ".logged" / f"{folder.name}.json"
