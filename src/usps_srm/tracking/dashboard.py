"""MLflow's own UI, on loopback."""

import os
import signal
import socket
import warnings
from contextlib import suppress
from pathlib import Path

from usps_srm.errors import UserError
from usps_srm.tracking.store import Store

HOST = "127.0.0.1"


def serve(results: Path, tracking_uri: str | None, port: int) -> None:
    """Log what is missing, print the links, and serve until Ctrl-C or SIGTERM."""
    store = Store.choose(results, tracking_uri)
    if store.is_server:  # it has a UI of its own
        _show(_restore(store, store.shown))
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _listen(port) as listener:
        links = _restore(store, f"http://{HOST}:{listener.getsockname()[1]}")
        _run_ui(store, listener, links)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise UserError(
            f"port {port} is taken or not allowed ({error}). Choose another with --port."
        ) from None


def _restore(store: Store, address: str) -> dict[str, str]:
    # Imported here, so that a taken port is reported at once.
    from usps_srm.tracking.connection import connect
    from usps_srm.tracking.experiment import links
    from usps_srm.tracking.restore import finished_runs, log_folder, nothing_finished

    runs = finished_runs(store.results)
    # A store with no finished folder is that of a first run which is still going.
    if not runs and not (store.database and store.database.exists()):
        raise nothing_finished(store.results)
    with connect(store) as client:
        for run in runs:
            log_folder(client, store, run)
        names = [run.folder.name for run in runs] if store.is_server else None
        return links(client, address, names) or {"MLflow": address}


def _run_ui(store: Store, listener: socket.socket, links: dict[str, str]) -> None:
    """In this process: `mlflow server` would import MLflow twice more, in time and in memory."""
    os.environ.update(
        _MLFLOW_SERVER_FILE_STORE=store.uri,
        _MLFLOW_SERVER_REGISTRY_STORE=store.uri,
        _MLFLOW_SERVER_ARTIFACT_ROOT=str(store.artifacts),
        _MLFLOW_SGI_NAME="uvicorn",
        MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",
    )
    warnings.filterwarnings("ignore", "starlette.middleware.wsgi is deprecated")  # MLflow's affair
    import uvicorn
    from mlflow.server.fastapi_app import app

    _show(links)
    print("Press Ctrl-C to stop.", flush=True)
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=3)
    uvicorn.Server(config).run([listener])


def _show(links: dict[str, str]) -> None:
    for name, link in links.items():
        print(f"{name}: {link}", flush=True)
