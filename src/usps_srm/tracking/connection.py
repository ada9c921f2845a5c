"""Opening a store for writing: one writer at a time, and faults as plain messages."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import mlflow
from filelock import Timeout
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from usps_srm.common.errors import UserError
from usps_srm.common.storage import replacing
from usps_srm.tracking.server import check_server
from usps_srm.tracking.store import SQLITE, Store, without_passwords

EXPERIMENT_PREFIX = "usps-srm/"
LOCK_SECONDS = 300
ARTIFACT_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


@contextmanager
def connect(store: Store) -> Iterator[MlflowClient]:
    store.check()
    if store.is_server:
        check_server(store.uri)
    try:
        with store.lock.acquire(timeout=LOCK_SECONDS):
            if store.database and store.artifacts:
                if not store.database.exists():
                    _create(store.file)
                _follow_move(store.database, store.artifacts)
            # Parts of MLflow ignore the client's URI, and would make a store in the working folder.
            mlflow.set_tracking_uri(store.uri)
            yield MlflowClient(store.uri)
    except Timeout:
        raise UserError(
            f"another process has been writing to {store.shown} for {LOCK_SECONDS} s."
        ) from None
    except (MlflowException, sqlite3.Error, OSError) as error:
        cause = without_passwords(str(error))[:400]
        advice = "A request failed." if store.is_server else "Is it a sound, writable database?"
        raise UserError(f"cannot log to MLflow at {store.shown}. {advice}\n  {cause}") from None


def _create(database: Path) -> None:
    """Aside, because a kill during MLflow's migrations leaves a store that never opens again."""
    Path(f"{database}-journal").unlink(missing_ok=True)  # SQLite would replay a deleted store's
    with replacing(database) as scratch:
        scratch.unlink(missing_ok=True)
        MlflowClient(f"{SQLITE}{scratch}").search_experiments()


def _follow_move(database: Path, artifacts: Path) -> None:
    """MLflow stores absolute locations and has no call that changes them."""
    with closing(sqlite3.connect(database, timeout=15)) as connection, connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'runs'").fetchone():
            return  # an empty file, which MLflow will fill
        ours = connection.execute(
            "SELECT artifact_location FROM experiments WHERE instr(name, ?) = 1",
            (EXPERIMENT_PREFIX,),
        )
        roots = {location.rpartition("/")[0] for (location,) in ours.fetchall()}
        for root in roots - {artifacts.as_uri()}:
            if root.startswith("file:") and root.endswith(f"/{artifacts.name}"):
                for table, column in ARTIFACT_COLUMNS:
                    connection.execute(
                        f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1)"
                        f" WHERE instr({column}, :old) = 1",
                        {"old": f"{root}/", "new": f"{artifacts.as_uri()}/"},
                    )
