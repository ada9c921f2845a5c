import contextlib
import gzip
import hashlib
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from usps_srm.common.errors import UserError
from usps_srm.data.sources import KnownFile, fetch_files
from usps_srm.workflow.jobs import fetch

CONTENT = {"a.gz": np.random.default_rng(0).bytes(4000), "b.gz": b"second file"}
PACKED = {name: gzip.compress(content) for name, content in CONTENT.items()}
FILES = [
    KnownFile(name, hashlib.sha256(content).hexdigest(), len(PACKED[name]))
    for name, content in CONTENT.items()
]


class Mirror(BaseHTTPRequestHandler):
    """Serves /BEHAVIOUR/NAME."""

    def do_GET(self):
        _, behaviour, name = self.path.split("/")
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
        step = {"dripping": 1, "slow": 400}.get(behaviour, len(body))
        with contextlib.suppress(ConnectionError):
            for start in range(0, len(body), step):
                time.sleep(0.05 if start else 0)
                self.wfile.write(body[start : start + step])
        return None

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        mirror.closing = threading.Event()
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


@pytest.mark.parametrize("last", ["good", "slow/", "encoded"])
def test_bad_sources_give_way_to_a_good_one(last, server, dead_server, tmp_path):
    bad = [f"{server}/{behaviour}" for behaviour in ("missing", "wrong", "cut", "dropped")]
    sources = [str(tmp_path / "absent"), dead_server, *bad, f"{server}/{last}"]
    assert unpacked(fetch_files(FILES, sources, tmp_path)) == CONTENT
    assert {file.name: gzip.decompress(file.read_bytes()) for file in tmp_path.iterdir()} == CONTENT


def test_hanging_sources_leave_time_for_the_next(server, tmp_path):
    sources = [f"{server}/{behaviour}" for behaviour in ("stalled", "dripping", "good")]
    assert unpacked(fetch_files(FILES, sources, tmp_path, seconds=3)) == CONTENT


def test_failure_names_each_cause_and_both_ways_out(server, dead_server, tmp_path):
    causes = {
        dead_server: "refused",
        f"{server}/missing": "404",
        f"{server}/wrong": "checksum",
        f"{server}/cut": "truncated",
        f"{server}/dropped": "truncated",
        f"{server}/stalled": "timed out",
        f"{server}/dripping": "too slow",
        str(tmp_path): "No such file",
    }
    with pytest.raises(UserError) as failure:
        fetch_files(FILES, list(causes), tmp_path, seconds=3)
    _, *tried, advice = str(failure.value).splitlines()
    for line, (source, cause) in zip(tried, causes.items(), strict=True):
        assert source in line and cause in line
    assert f"a.gz and b.gz in {tmp_path}" in advice and "--config dataset=digits" in advice
    assert not list(tmp_path.iterdir())


def test_no_fault_of_the_library_stops_the_search(server, tmp_path, monkeypatch):
    monkeypatch.delattr("requests.Response.iter_content")
    for name, payload in PACKED.items():
        (tmp_path / name).write_bytes(payload)
    assert unpacked(fetch_files(FILES, [f"{server}/good", str(tmp_path)], tmp_path)) == CONTENT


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
