"""Which store is meant, and what is said of a server that will not do."""

import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from mlflow_stores import free_port

from usps_srm.common.errors import UserError
from usps_srm.runs.folder import Run
from usps_srm.tracking import choice
from usps_srm.tracking.restore import restore
from usps_srm.tracking.store import project_mark

JSON, HTML = (
    (200, "application/json", '{"experiment_id": "1"}'),
    (200, "text/html", "<p>Log in</p>"),
)
MISSING = 404, "text/html", "Not Found"


@pytest.fixture
def check_server(tmp_path):
    (tmp_path / "one/logs").mkdir(parents=True)
    return lambda uri: restore(tmp_path, uri)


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
        (JSON, {"models": MISSING}, "too old"),
        (MISSING, {}, "too old .* or is no MLflow server"),
        ((401, "text/html", ""), {}, "refuses us .401.*MLFLOW_TRACKING_PASSWORD"),
        ((403, "text/html", ""), {}, "proxy before it, refuses us .403"),
        ((503, "text/html", ""), {}, "is (failing|down)"),
        (HTML, {}, "wants a login"),
    ],
)
def test_a_server_that_will_not_do_is_named_as_that(usual, by_word, message, check_server):
    with answering(usual, **by_word) as address, pytest.raises(UserError, match=message) as refusal:
        check_server(f"http://me:secret@{address}")
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_so_is_a_proxy_that_refuses_us(scheme, monkeypatch, check_server):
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
    choice.note_choice(run, "http://earlier", False)
    choice.note_choice(run, of_run, False)
    [(store, runs)] = choice.runs_by_store(tmp_path, flag, False).items()
    assert (store.uri, runs) == (expected, [run])
    assert not [file for file in tmp_path.rglob("*.json") if "pw" in file.read_text()]


@pytest.mark.parametrize(
    ("of_run", "of_config", "uri", "flag", "expected"),
    [
        (False, False, None, False, False),
        (True, False, None, False, True),
        (True, False, "http://another", False, False),  # the run allowed it for its own server
        (False, True, None, False, False),
        (True, True, "http://another", False, True),
        (False, False, None, True, True),
        (None, False, "http://another", False, False),  # a run of an earlier release
        (None, "false", "http://another", False, False),
        (None, True, "http://another", False, True),
    ],
)
def test_commands_upload_images_only_as_allowed(
    tmp_path, monkeypatch, of_run, of_config, uri, flag, expected
):
    monkeypatch.setattr(choice, "default_config", lambda: {"upload_data": of_config})
    run = Run(tmp_path / "one")
    run.log_folder.mkdir(parents=True)
    if of_run is not None:
        choice.note_choice(run, "http://me:pw@run", of_run)
    [store] = choice.runs_by_store(tmp_path, uri, flag)
    assert store.upload_data == expected


def test_a_projects_mark_follows_a_move_and_no_copy(tmp_path):
    (first := tmp_path / "first").mkdir()
    mark = project_mark(first)
    copy, late = (shutil.copytree(first, tmp_path / name) for name in ("copy", "late"))
    assert project_mark(copy) == project_mark(copy) != mark
    moved = first.rename(tmp_path / "moved")
    assert project_mark(late) != mark  # although its original is no longer where it was
    assert project_mark(moved) == mark

    backup = moved.rename(tmp_path / "backup")
    shutil.copytree(backup, moved)
    assert project_mark(backup) != mark
    assert project_mark(moved) == mark
