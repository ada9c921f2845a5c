"""Which store is meant, and what is said of a server that will not do."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from mlflow_stores import free_port

from usps_srm.common.errors import UserError
from usps_srm.runs.folder import Run
from usps_srm.tracking import choice
from usps_srm.tracking.server import check_server

JSON, HTML = (200, "application/json", "{}"), (200, "text/html", "<p>Log in</p>")
MISSING = 404, "text/html", "Not Found"


@contextmanager
def answering(usual, **by_word):
    """A server whose answer depends on a word in the path."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, kind, body = next((a for w, a in by_word.items() if w in self.path), usual)
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body.encode())

        do_GET = do_POST = do_CONNECT = answer

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("usual", "by_word", "message"),
    [
        (JSON, {"models": MISSING, "version": (200, "text/html", "2.22.0")}, "2.22.0, .* too old"),
        (MISSING, {}, "too old .* or is no MLflow server"),
        ((401, "text/html", ""), {}, "refuses us .401.*MLFLOW_TRACKING_PASSWORD"),
        ((403, "text/html", ""), {}, "proxy before it, refuses us .403"),
        ((503, "text/html", ""), {}, "is down"),
        (HTML, {}, "wants a login"),
    ],
)
def test_a_server_that_will_not_do_is_named_as_that(usual, by_word, message):
    with answering(usual, **by_word) as address, pytest.raises(UserError, match=message) as refusal:
        check_server(f"http://me:secret@{address}")
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_so_is_a_proxy_that_refuses_us(scheme, monkeypatch):
    with answering((403, "text/html", "")) as proxy:
        monkeypatch.setenv(f"{scheme}_proxy", f"http://{proxy}")
        monkeypatch.setenv("no_proxy", "nothing.invalid")
        with pytest.raises(UserError, match=r"proxy.* refuses us"):
            check_server(f"{scheme}://127.0.0.1:{free_port()}")


@pytest.mark.parametrize(
    ("flag", "of_run", "of_config", "of_environment", "expected"),
    [
        ("http://flag", "http://run", "http://config", "http://env", "http://flag"),
        (None, "http://run", "http://config", "http://env", "http://run"),
        (None, "http://me:pw@config", "http://me:pw@config", "http://env", "http://me:pw@config"),
        (None, "http://me:pw@run", None, "", "http://run"),
        (None, "http://me:pw@run", None, "http://me:new@run", "http://me:new@run"),
        (None, None, "http://config", "http://env", "http://env"),
        (None, None, None, "http://env", "http://env"),
    ],
)
def test_commands_use_the_store_that_the_run_did(
    tmp_path, monkeypatch, flag, of_run, of_config, of_environment, expected
):
    monkeypatch.setattr(choice, "default_config", lambda: {"tracking_uri": of_config})
    monkeypatch.setenv("MLFLOW_TRACKING_URI", of_environment)
    run = Run(tmp_path / "one")
    run.log_folder.mkdir(parents=True)
    choice.note_choice(run, "http://earlier")
    choice.note_choice(run, of_run)
    [(store, runs)] = choice.runs_by_store(tmp_path, flag).items()
    assert (store.uri, runs) == (expected, [run])
    assert not [file for file in tmp_path.rglob("*.json") if "pw" in file.read_text()]
