"""MLflow's own UI, on loopback."""

import json
import logging
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

from usps_srm.common.errors import UserError
from usps_srm.runs.folder import Run
from usps_srm.tracking.choice import configured, no_run, runs_by_store
from usps_srm.tracking.store import Store

HOST = "127.0.0.1"


def serve(results: Path, tracking_uri: str | None, port: int) -> None:
    """Log what is missing, print the links, and serve until Ctrl-C or SIGTERM."""
    stores = runs_by_store(results, tracking_uri) or _store_alone(results, tracking_uri)
    local = next((store for store in stores if not store.is_server), None)
    if local is None:  # a server has a UI of its own
        for store, runs in stores.items():
            _show(_restore(store, runs, store.shown))
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _listen(port) as listener:
        links = _restore(local, stores.pop(local), f"http://{HOST}:{listener.getsockname()[1]}")
        for store, runs in stores.items():
            names = ", ".join(run.folder.name for run in runs)
            print(f"For {names}, add --tracking-uri {store.shown}", file=sys.stderr)
        _run_ui(local, listener, links)


def _store_alone(results: Path, tracking_uri: str | None) -> dict[Store, list[Run]]:
    store = Store.choose(results, tracking_uri or configured())
    if not (store.database and store.database.exists()):
        raise no_run(results)
    return {store: []}


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise UserError(
            f"port {port} is taken or not allowed ({error}). Choose another with --port."
        ) from None


def _restore(store: Store, runs: list[Run], address: str) -> dict[str, str]:
    # Imported here, so that a taken port is reported at once.
    from usps_srm.tracking.connection import connect
    from usps_srm.tracking.experiment import links
    from usps_srm.tracking.restore import log_folder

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
        _MLFLOW_SERVER_ARTIFACT_ROOT=store.artifacts.as_uri() if store.artifacts else "",
        _MLFLOW_SGI_NAME="uvicorn",
        MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false",
    )
    log = Path(f"{store.file}.log")
    _divert_messages(log)
    import uvicorn
    from mlflow.server.fastapi_app import app

    _keep_views()
    _show(links)
    print(f"Press Ctrl-C to stop. MLflow's own messages go to {log}.", flush=True)
    config = uvicorn.Config(app, log_config=None, log_level="warning", timeout_graceful_shutdown=3)
    uvicorn.Server(config).run([listener])


def _divert_messages(log: Path) -> None:
    """The UI asks for features that a local store lacks, and the errors would bury the links."""
    handler = logging.FileHandler(log, "w", encoding="utf-8", delay=True)
    for name in (None, "mlflow"):
        logging.getLogger(name).handlers = [handler]
    logging.captureWarnings(True)


def _keep_views() -> None:
    """Serve the UI's page with keep_view.js in it."""
    from flask import request
    from mlflow.server import app

    from usps_srm.tracking.experiment import VIEW, VIEW_KEY

    script = Path(__file__).with_name("keep_view.js").read_text(encoding="utf-8")
    script += f"keepView({json.dumps(VIEW_KEY)}, {json.dumps(VIEW)});"
    page = Path(app.static_folder or "", "index.html").read_text(encoding="utf-8")
    page = page.replace("</head>", f"<script>{script}</script></head>")
    app.before_request(lambda: page if request.path == "/" else None)


def _show(links: dict[str, str]) -> None:
    for name, link in links.items():
        print(f"{name}: {link}", flush=True)
