"""Opening a store for writing: one writer at a time, and faults as plain messages."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import mlflow
from filelock import Timeout
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from requests.exceptions import ProxyError, RequestException, SSLError
from sqlalchemy.exc import SQLAlchemyError

from usps_srm.common.errors import UserError
from usps_srm.common.storage import replacing
from usps_srm.tracking.moving import follow_move
from usps_srm.tracking.store import SQLITE, Store, without_passwords

LOCK_SECONDS = 300
WORK_OFFLINE = "To log on this machine instead, make the tracking URI sqlite:///results/mlflow.db."
ADVICE = {
    401: "the server refuses us (401). Set MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD, "
    "or MLFLOW_TRACKING_TOKEN, to ones that it knows.",
    403: "the server, or a proxy before it, refuses us (403). Check your rights, its "
    "--allowed-hosts, and whether NO_PROXY should name it.",
    404: "it is too old (we need MLflow 3), or is no MLflow server (404).",
}


@contextmanager
def connect(store: Store) -> Iterator[MlflowClient]:
    store.check()
    try:
        with store.lock.acquire(timeout=LOCK_SECONDS):
            if store.database and not store.database.exists():
                _create(store.file)
            # Parts of MLflow ignore the client's URI, and would make a store in the working folder.
            mlflow.set_tracking_uri(store.uri)
            client = MlflowClient(store.uri, registry_uri=store.uri)
            if store.artifacts:
                follow_move(client, store.artifacts)
            yield client
    except Timeout:
        raise UserError(
            f"another process has been writing to {store.shown} for {LOCK_SECONDS} s."
        ) from None
    except (MlflowException, SQLAlchemyError, OSError) as error:
        advice = _advice(error) if store.is_server else "is it a sound, writable database?"
        raise refusal(store, advice, error) from None


def refusal(store: Store, advice: str, error: Exception) -> UserError:
    cause = " ".join(without_passwords(str(error)).split())[:400]
    lines = f"cannot log to MLflow at {store.shown}: {advice}", f"  {cause}"
    return UserError("\n".join([*lines, *[WORK_OFFLINE] * store.is_server]))


def _advice(error: Exception) -> str:
    match error.__context__:
        case ProxyError():
            return "the proxy refuses us or is down. Should NO_PROXY name the server?"
        case SSLError():
            return "no secure connection. Set MLFLOW_TRACKING_SERVER_CERT_PATH?"
        case RequestException():
            return "the server is down, or the address is wrong."
    status = error.get_http_status_code() if isinstance(error, MlflowException) else 0
    return ADVICE.get(status, "it is failing, is no MLflow server, or wants a login in a browser.")


def _create(database: Path) -> None:
    """Aside, because a kill during MLflow's migrations leaves a store that never opens again."""
    Path(f"{database}-journal").unlink(missing_ok=True)  # SQLite would replay a deleted store's
    with replacing(database) as scratch:
        scratch.unlink(missing_ok=True)
        MlflowClient(f"{SQLITE}{scratch}").search_experiments()
