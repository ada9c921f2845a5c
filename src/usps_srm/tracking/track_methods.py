"""Show in MLflow the methods that have finished so far, if that is cheap. It only ever warns."""

import sys
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from usps_srm.runs.folder import Run
from usps_srm.tracking.entries import method_groups
from usps_srm.tracking.receipts import is_due, note_attempt, void_receipt
from usps_srm.tracking.store import Store


def run(folder: Path, methods: list[str], offered: Path, tracking_uri: str | None = None) -> None:
    offered.parent.mkdir(exist_ok=True)
    offered.touch()
    store = Store.choose(folder.parent, tracking_uri)
    void_receipt(folder, store)
    try:
        # A busy store is left to a later job, as waiting would keep a core from training.
        with suppress(Timeout), store.lock.acquire(blocking=False):
            _log_if_due(store, folder, methods)
    except Exception as error:  # nothing may stop training
        print(f"Warning: {error}\nTraining goes on; the last step tries again.", file=sys.stderr)


def _log_if_due(store: Store, folder: Path, methods: list[str]) -> None:
    results = Run(folder)
    groups, _ = method_groups(results, methods)  # the others are still being made
    digests = {parent.key: parent.digest for parent, *_ in groups}
    seconds = {parent.key: parent.metrics["seconds"] or 0 for parent, *_ in groups}
    if not is_due(folder, store, digests, seconds):
        return
    # Imported late: MLflow takes seconds to load.
    from usps_srm.tracking.connection import connect
    from usps_srm.tracking.experiment import open_experiment
    from usps_srm.tracking.mirror import Mirror

    try:
        with connect(store) as client:
            mirror = Mirror(client, open_experiment(client, store, folder.name), results)
            mirror.show([entry for group in groups for entry in group], only=False)
    finally:
        note_attempt(folder, store, digests)
