import base64
import gzip
import hashlib
import io
import logging
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pooch
import pytest

from usps_srm.common.errors import UserError
from usps_srm.data.sources import KnownFile, fetch_files
from usps_srm.workflow.jobs import fetch

CONTENT = {"a.gz": np.random.default_rng(0).bytes(4000), "b.gz": b"second file"}
PACKED = {name: gzip.compress(content) for name, content in CONTENT.items()}
FILES = [KnownFile(name, hashlib.sha256(content).hexdigest()) for name, content in CONTENT.items()]


class Mirror(BaseHTTPRequestHandler):
    """Serves /BEHAVIOUR/NAME."""

    def do_GET(self):
        _, behaviour, name = self.path.split("/")
        is_first = self.path not in self.server.asked
        self.server.asked.add(self.path)
        if behaviour.endswith("-once"):
            behaviour = behaviour.removesuffix("-once") if is_first else "good"
        login = f"Basic {base64.b64encode(b'me:se/cr@t').decode()}"
        if behaviour == "busy" or (
            behaviour == "private" and self.headers["Authorization"] != login
        ):
            return self.send_error(503 if behaviour == "busy" else 401)
        body = {"wrong": b"<html>", "cut": PACKED[name][:-9]}.get(behaviour, PACKED[name])
        if behaviour == "missing" or (behaviour, name) == ("half", "b.gz"):
            return self.send_error(404)
        if behaviour == "stalled":
            return self.server.closing.wait()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body) + (behaviour == "dropped")))
        if behaviour == "encoded":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        while behaviour == "dripping" and not self.server.closing.wait(0.05):
            self.wfile.write(body[:1])
            body = body[1:]
        self.wfile.write(body)
        return None

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("usps_srm.data.sources.TIMEOUT_SECONDS", 1)
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # between tries
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        mirror.closing, mirror.asked = threading.Event(), set()
        threading.Thread(target=mirror.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{mirror.server_port}"
        mirror.closing.set()
        mirror.shutdown()


@pytest.fixture
def dead_server():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def unpacked(payloads):
    return dict(zip(CONTENT, map(gzip.decompress, payloads), strict=True))


@pytest.mark.parametrize("last", ["good", "good/", "encoded"])
def test_bad_sources_give_way_to_a_good_one(last, server, dead_server, tmp_path):
    bad = [f"{server}/{behaviour}" for behaviour in ("missing", "wrong", "cut", "dropped")]
    sources = [str(tmp_path / "absent"), dead_server, *bad, f"{server}/{last}"]
    assert unpacked(fetch_files(FILES, sources, tmp_path)) == CONTENT
    assert {file.name: gzip.decompress(file.read_bytes()) for file in tmp_path.iterdir()} == CONTENT


@pytest.mark.parametrize("fault", ["busy", "cut", "dropped"])
def test_a_source_that_fails_once_is_tried_again(fault, server, tmp_path):
    assert unpacked(fetch_files(FILES, [f"{server}/{fault}-once"], tmp_path)) == CONTENT


def test_a_source_that_drips_bytes_is_given_up(server, tmp_path, monkeypatch):
    monkeypatch.setattr("usps_srm.data.sources.DEADLINE_SECONDS", 0.3)
    with pytest.raises(UserError, match=r"dripping: a\.gz: not finished after 0\.3 s"):
        fetch_files(FILES, [f"{server}/dripping"], tmp_path)


@pytest.mark.parametrize("password", ["se%2Fcr%40t", "se/cr@t"])
def test_a_password_is_sent_and_never_shown(password, server, tmp_path):
    private = server.replace("://", f"://me:{password}@")
    shown = io.StringIO()
    pooch.get_logger().addHandler(handler := logging.StreamHandler(shown))
    with pytest.raises(UserError, match="404") as failure:
        fetch_files(FILES, [f"{private}/missing", private.replace("http", "ftp")], tmp_path)
    assert unpacked(fetch_files(FILES, [f"{private}/private"], tmp_path)) == CONTENT
    pooch.get_logger().removeHandler(handler)
    for text in (shown.getvalue(), str(failure.value)):
        assert f"{server}/missing" in text and "me:" not in text and password not in text


def test_a_file_url_is_unquoted(tmp_path):
    (folder := tmp_path / "my data").mkdir()
    for name, payload in PACKED.items():
        (folder / name).write_bytes(payload)
    assert unpacked(fetch_files(FILES, [folder.as_uri()], tmp_path / "cache")) == CONTENT


def test_failure_names_each_cause_and_both_ways_out(server, dead_server, tmp_path):
    causes = {
        dead_server: "refused",
        f"{server}/missing": "404",
        f"{server}/wrong": "checksum",
        f"{server}/cut": "ended before",
        f"{server}/dropped": "IncompleteRead",
        f"{server}/stalled": "timed out",
        str(tmp_path): "No such file",
    }
    with pytest.raises(UserError) as failure:
        fetch_files(FILES, list(causes), tmp_path)
    _, *tried, advice = str(failure.value).splitlines()
    for line, (source, cause) in zip(tried, causes.items(), strict=True):
        assert source in line and cause in line
    assert f"a.gz and b.gz in {tmp_path}" in advice and "--config dataset=digits" in advice
    assert not list(tmp_path.iterdir())


def test_a_download_and_a_file_put_by_hand_add_up(server, tmp_path):
    (tmp_path / "b").write_bytes(CONTENT["b.gz"])
    assert unpacked(fetch_files(FILES, [f"{server}/half"], tmp_path)) == CONTENT


def test_a_folder_under_home_is_not_copied_to_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name, payload in PACKED.items():
        (tmp_path / name).write_bytes(payload)
    assert unpacked(fetch_files(FILES, ["~"], tmp_path / "cache")) == CONTENT
    assert not (tmp_path / "cache").exists()


def test_the_job_accepts_the_real_files(usps_folder, tmp_path):
    fetch.run([str(usps_folder)], [tmp_path / "train", tmp_path / "test"])
    for part in ("train", "test"):
        assert (tmp_path / part).read_bytes() == (usps_folder / f"zip.{part}.gz").read_bytes()
