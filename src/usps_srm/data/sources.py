"""The USPS files, from the first of several folders and URL prefixes that has them intact."""

import gzip
import hashlib
import io
import sys
import time
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from usps_srm.common.errors import UserError
from usps_srm.common.storage import replacing
from usps_srm.data.download import MAX_DOWNLOAD_BYTES, SourceError, download

TOTAL_SECONDS = 50.0  # leaves the workflow time to start and stop within a minute
PATIENCE_SECONDS = 10.0
CACHE = Path("resources/usps")


class KnownFile(NamedTuple):
    name: str
    sha256: str  # once decompressed: copies with other gzip bytes are in circulation
    size: int  # compressed, roughly


USPS_FILES = (
    KnownFile(
        "zip.train.gz", "abc9f5c75b997cabe66b5d01727d5a681c69298e1641a8d37b55433a52129dc0", 1829071
    ),
    KnownFile(
        "zip.test.gz", "6bde17b4f1cd68e0630cd2751d6495b5795d9165ab2dc4a0be8b7002b732f4cc", 439208
    ),
)


def fetch_usps(sources: Sequence[str], cache: Path = CACHE) -> list[bytes]:
    """The training and test files, gzipped. Downloads are also kept in `cache`."""
    return fetch_files(USPS_FILES, sources, cache)


def holds_usps(folder: Path) -> bool:
    try:
        return all(_from_folder(str(folder), file) for file in USPS_FILES)
    except SourceError:
        return False


def fetch_files(
    files: Sequence[KnownFile], sources: Sequence[str], cache: Path, seconds: float = TOTAL_SECONDS
) -> list[bytes]:
    deadline = time.monotonic() + seconds
    cache = cache.expanduser()
    # The failure's advice, to put the files in the cache, must work with any list of sources.
    if cache not in (Path(source) for source in sources):
        sources = [*sources, str(cache)]
    found: dict[KnownFile, bytes] = {}
    failures = []
    for position, source in enumerate(sources):
        # Stalled servers must leave time for each one after them.
        share = (deadline - time.monotonic()) / max(1, sum(map(_is_url, sources[position:])))
        patience = min(PATIENCE_SECONDS, share)
        try:
            for file in [file for file in files if file not in found]:
                if _is_url(source):
                    bytes_to_go = sum(other.size for other in files if other not in found)
                    url = f"{source.rstrip('/')}/{file.name}"
                    found[file] = _verified(download(url, bytes_to_go, patience, deadline), file)
                    _keep(cache / file.name, found[file])
                else:
                    found[file] = _from_folder(source, file)
        except SourceError as error:
            failures.append(f"  {source}: {file.name}: {error}")
        else:
            return [found[file] for file in files]
    advice = (
        f"Put {' and '.join(file.name for file in files)} in {cache} by hand and run again, or "
        "run offline on scikit-learn's digits with `--config dataset=digits`."
    )
    raise UserError("\n".join(["Could not get the USPS digits. Tried:", *failures, advice]))


def _is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _from_folder(folder: str, file: KnownFile) -> bytes:
    try:
        path = Path(folder.removeprefix("file://")).expanduser() / file.name
        if not path.exists() and path.with_suffix("").exists():
            path = path.with_suffix("")  # some browsers unpack what they download
        with path.open("rb") as stream:
            return _verified(stream.read(MAX_DOWNLOAD_BYTES), file)
    except (OSError, RuntimeError) as error:  # RuntimeError: ~name of no such user
        raise SourceError(getattr(error, "strerror", error)) from error


def _verified(payload: bytes, file: KnownFile) -> bytes:
    """Gzipped, even if a server or browser unpacked it on the way."""
    is_gzip = payload.startswith(b"\x1f\x8b")
    try:
        stream = gzip.GzipFile(fileobj=io.BytesIO(payload)) if is_gzip else io.BytesIO(payload)
        content = stream.read(MAX_DOWNLOAD_BYTES)
    except (EOFError, OSError, zlib.error) as error:
        raise SourceError("truncated or damaged") from error
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise SourceError("wrong content (the checksum differs)")
    return payload if is_gzip else gzip.compress(content, compresslevel=6, mtime=0)


def _keep(path: Path, payload: bytes) -> None:
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(payload)
    except OSError as error:  # the run can go on without a copy for the next one
        print(f"Warning: could not keep {path}: {error.strerror}.", file=sys.stderr)
