"""One download that gives up when it stalls, or when it cannot finish in time."""

import threading
import time
from concurrent.futures import Future

import requests
import urllib3
from tqdm import tqdm

MAX_DOWNLOAD_BYTES = 1 << 25
_CHUNK_BYTES = 1 << 16
_POLL_SECONDS = 0.05


class SourceError(Exception):
    """Why a source did not serve."""


def download(url: str, bytes_to_go: int, patience: float, deadline: float) -> bytes:
    """Give up after `patience` seconds of silence, or at a pace that would not bring
    `bytes_to_go` (this file and those after it) by `deadline`, a `time.monotonic` reading."""
    received = bytearray()
    abandoned = threading.Event()
    outcome: Future[None] = Future()

    def receive() -> None:
        try:
            _receive(url, received, patience, abandoned)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    # Socket time-outs bound neither a name look-up nor dripping headers, so a thread does the
    # waiting and this one keeps the clock.
    worker = threading.Thread(target=receive, daemon=True)
    worker.start()
    try:
        _watch(worker, received, url.rpartition("/")[2], bytes_to_go, patience, deadline)
    finally:
        abandoned.set()
    outcome.result()
    return bytes(received)


def _watch(
    worker: threading.Thread,
    received: bytearray,
    title: str,
    bytes_to_go: int,
    patience: float,
    deadline: float,
) -> None:
    start = last_progress = time.monotonic()
    seen = 0
    with tqdm(desc=title, unit="B", unit_scale=True, mininterval=1, delay=0.5) as progress:
        while worker.is_alive():
            now, size = time.monotonic(), len(received)
            if size > seen:
                progress.update(size - seen)
                seen, last_progress = size, now
            if now - last_progress > patience:
                raise SourceError(f"timed out, with no data for {patience:.0f} s")
            is_behind = (bytes_to_go - size) * (now - start) > size * (deadline - now)
            if now > deadline or (now - start > patience and is_behind):
                raise SourceError(f"too slow, at {size:,} bytes in {now - start:.0f} s")
            worker.join(_POLL_SECONDS)


def _receive(url: str, received: bytearray, patience: float, abandoned: threading.Event) -> None:
    try:
        with requests.get(url, stream=True, timeout=2 * patience) as response:
            if not response.ok:
                raise SourceError(f"HTTP {response.status_code} {response.reason}")
            # read1 returns what has arrived, where iter_content waits for a full chunk.
            while not abandoned.is_set() and (chunk := response.raw.read1(_CHUNK_BYTES, True)):
                received += chunk
                if len(received) > MAX_DOWNLOAD_BYTES:
                    raise SourceError("far larger than the file should be")
    except (requests.RequestException, ValueError) as error:
        raise SourceError(f"cannot connect ({_root_cause(error)})") from error
    except urllib3.exceptions.HTTPError as error:
        raise SourceError(f"truncated after {len(received):,} bytes") from error


def _root_cause(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error
