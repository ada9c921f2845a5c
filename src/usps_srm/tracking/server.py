"""Whether a tracking server will take our runs, and if not, why."""

import os
import re
import sys
from typing import Any

from mlflow.exceptions import MlflowException
from mlflow.utils.credentials import get_default_host_creds
from mlflow.utils.rest_utils import http_request
from requests import Response
from requests.exceptions import ProxyError, SSLError

from usps_srm.common.errors import UserError
from usps_srm.tracking.store import without_passwords

# Two searches, which change nothing. Logged models came with MLflow 3.
PROBES = {
    "/api/2.0/mlflow/experiments/search": {"max_results": 1},
    "/api/2.0/mlflow/logged-models/search": {"max_results": 1, "experiment_ids": ["0"]},
}


def check_server(uri: str) -> None:
    try:
        faults = (_fault(uri, _ask(uri, path, "POST", json=body)) for path, body in PROBES.items())
        fault = next(filter(None, faults), None)
    except MlflowException as error:
        fault = _silence(error)
    if fault:
        raise UserError(
            without_passwords(f"cannot log to MLflow at {uri}: {fault}\n")
            + "To log on this machine instead, make the tracking URI sqlite:///results/mlflow.db."
        )


def _ask(uri: str, path: str, method: str, **body: Any) -> Response:
    """As MLflow's client asks, with the user's password, token and certificates."""
    return http_request(get_default_host_creds(uri), path, method, raise_on_status=False, **body)


def _fault(uri: str, answer: Response) -> str | None:
    status = f"{answer.status_code} {answer.reason}"
    is_json = "json" in answer.headers.get("Content-Type", "")
    match answer.status_code:
        case 401:
            return (
                f"the server refuses us ({status}). Set MLFLOW_TRACKING_USERNAME and "
                "MLFLOW_TRACKING_PASSWORD, or MLFLOW_TRACKING_TOKEN, to ones that it knows."
            )
        case 403 | 407:
            return (
                f"the server, or a proxy before it, refuses us ({status}). Check your rights, its "
                "--allowed-hosts, and whether NO_PROXY should name it."
            )
        case code if code >= 500:
            return f"the server is down or failing ({status})."
        case 404 | 405 if not (is_json and "RESOURCE_DOES_NOT_EXIST" in answer.text):
            version = _ask(uri, "/version", "GET").text.strip()
            if re.fullmatch(r"[012]\.[\w.]+", version):
                return f"the server runs MLflow {version}, which is too old. We need 3 or newer."
            return f"it is too old (we need MLflow 3), or is no MLflow server ({status})."
    return None if is_json else f"it is no MLflow server, or wants a login in a browser ({status})."


def _silence(error: MlflowException) -> str:
    match error.__context__:
        case ProxyError() as cause:
            return f"the proxy refuses us or is down. Should NO_PROXY name the server?\n  {cause}"
        case SSLError() as cause:
            return f"no secure connection. Set MLFLOW_TRACKING_SERVER_CERT_PATH?\n  {cause}"
        case cause:
            return f"the server is down, or the address is wrong.\n  {cause or error}"


if __name__ == "__main__":
    try:
        check_server(os.environ["MLFLOW_TRACKING_URI"])
    except UserError as error:
        print(error)
        sys.exit(1)
