"""One download that gives up when it stalls, or when it cannot finish in time."""

import sys
import time
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread

import requests
from tqdm import tqdm

MAX_DOWNLOAD_BYTES = 1 << 25


class SourceError(Exception):
    """Why a source did not serve."""


def download(url: str, bytes_to_go: int, patience: float, deadline: float) -> bytes:
    """Give up after `patience` seconds of silence, or at a pace that would not bring
    `bytes_to_go` (this file and those after it) by `deadline`, a `time.monotonic` reading."""
    print(f"Downloading {url}", file=sys.stderr)
    # Socket time-outs bound neither a name look-up nor dripping headers, so a thread does the
    # waiting and this one keeps the clock. The queue's bound halts a thread that is given up.
    arrivals: Queue[bytes | SourceError] = Queue(maxsize=100)
    Thread(target=_receive, args=(url, 2 * patience, arrivals), daemon=True).start()
    received, start = bytearray(), time.monotonic()
    with suppress(Empty), tqdm(unit="B", unit_scale=True, mininterval=1, delay=0.5) as progress:
        while (left := deadline - time.monotonic()) > 0:
            spent = time.monotonic() - start
            if spent > patience and (bytes_to_go - len(received)) * spent > len(received) * left:
                break
            chunk = arrivals.get(timeout=min(patience, left))
            if isinstance(chunk, SourceError):
                raise chunk
            if not chunk or len(received) > MAX_DOWNLOAD_BYTES:
                return bytes(received)
            received += chunk
            progress.update(len(chunk))
    spent = time.monotonic() - start
    raise SourceError(f"timed out or too slow, at {len(received):,} bytes in {spent:.0f} s")


def _receive(url: str, timeout: float, arrivals: Queue[bytes | SourceError]) -> None:
    """Chunks, small since one shows only once it is full, and then an empty one or the fault."""
    try:
        with requests.get(url, stream=True, timeout=timeout) as response:
            for chunk in response.iter_content(1024) if response.ok else []:
                arrivals.put(chunk)
        status = SourceError(f"HTTP {response.status_code} {response.reason}")
        arrivals.put(b"" if response.ok else status)
    except requests.exceptions.ChunkedEncodingError:
        arrivals.put(SourceError("truncated"))
    except Exception as caught:  # whatever it is, the next source is worth a try
        error: BaseException = caught
        while cause := error.__cause__ or error.__context__:
            error = cause
        arrivals.put(SourceError(f"cannot connect ({error})"))
