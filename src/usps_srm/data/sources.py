"""The USPS files, from the first of several folders and URL prefixes that has them intact."""

import gzip
import hashlib
import re
import sys
import zlib
from collections.abc import Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import unquote

from usps_srm.common.errors import UserError
from usps_srm.common.storage import replacing

TIMEOUT_SECONDS = 6.0  # of silence. Four stalled sources, tried twice each, take under a minute
DEADLINE_SECONDS = 300.0  # for a file and its second try. The larger has under 2 MB
CACHE = Path("resources/usps")
_LOGIN = re.compile(r"(?<=://)([^/:]*:(?!\d+/).*|[^/]+)@")


class KnownFile(NamedTuple):
    name: str
    sha256: str  # once decompressed: copies with other gzip bytes are in circulation


USPS_FILES = (
    KnownFile("zip.train.gz", "abc9f5c75b997cabe66b5d01727d5a681c69298e1641a8d37b55433a52129dc0"),
    KnownFile("zip.test.gz", "6bde17b4f1cd68e0630cd2751d6495b5795d9165ab2dc4a0be8b7002b732f4cc"),
)


def fetch_usps(sources: Sequence[str], cache: Path = CACHE) -> list[bytes]:
    """The training and test files, gzipped. Downloads are also kept in `cache`."""
    return fetch_files(USPS_FILES, sources, cache)


def without_login(source: str) -> str:
    """As it may be printed or stored."""
    return _LOGIN.sub("", source)


def fetch_files(files: Sequence[KnownFile], sources: Sequence[str], cache: Path) -> list[bytes]:
    cache = cache.expanduser()
    # The failure's advice, to put the files in the cache, must work with any list of sources.
    if cache not in map(Path, sources):
        sources = [*sources, str(cache)]
    found, failures = dict[KnownFile, bytes](), []
    for source in sources:
        try:
            for file in [file for file in files if file not in found]:
                if source.lower().startswith(("http://", "https://")):
                    found[file] = _download_in_time(source, file)
                    _keep(cache / file.name, found[file])
                else:
                    found[file] = _from_folder(source, file)
            return [found[file] for file in files]
        except (OSError, ValueError, RuntimeError) as error:  # the last: ~nobody
            failures.append(f"  {without_login(source)}: {file.name}: {_root_cause(error)}")
    advice = (
        f"Put {' and '.join(file.name for file in files)} in {cache} by hand and run again, or "
        "run offline on scikit-learn's digits with `--config dataset=digits`."
    )
    raise UserError("\n".join(["Could not get the USPS digits. Tried:", *failures, advice]))


def _download_in_time(source: str, file: KnownFile) -> bytes:
    """requests limits only silence, so a server that drips bytes would hold it for ever."""
    with ThreadPool(1) as pool:  # whose thread ends with the process
        download = pool.apply_async(_download, (source, file))
        download.wait(DEADLINE_SECONDS)
        if not download.ready():
            raise TimeoutError(f"not finished after {DEADLINE_SECONDS:g} s")
        return download.get()


def _download(source: str, file: KnownFile) -> bytes:
    import pooch

    user, _, password = login[1].partition(":") if (login := _LOGIN.search(source)) else ("",) * 3
    auth = (unquote(user), unquote(password)) if login else None  # apart: pooch logs the URL
    get = pooch.HTTPDownloader(sys.stderr.isatty(), timeout=TIMEOUT_SECONDS, auth=auth)

    def get_intact(url: str, path: str, fetcher: pooch.Pooch) -> None:
        get(url, path, fetcher)
        _verified(Path(path), file)  # pooch's own checksum would be that of the gzip bytes

    with TemporaryDirectory() as scratch:
        base = without_login(source).rstrip("/") + "/"
        fetcher = pooch.Pooch(Path(scratch), base, {file.name: None}, retry_if_failed=1)
        return _verified(Path(fetcher.fetch(file.name, downloader=get_intact)), file)


def _from_folder(folder: str, file: KnownFile) -> bytes:
    if folder.lower().startswith("file://"):
        folder = unquote(folder[len("file://") :].removeprefix("localhost"))
    path = Path(without_login(folder)).expanduser() / file.name
    is_unpacked = not path.exists() and path.with_suffix("").exists()  # by a browser
    return _verified(path.with_suffix("") if is_unpacked else path, file)


def _verified(path: Path, file: KnownFile) -> bytes:
    """Gzipped, even if a server or browser unpacked it on the way."""
    is_gzip = (payload := path.read_bytes()).startswith(b"\x1f\x8b")
    try:
        with gzip.open(path) if is_gzip else path.open("rb") as stream:
            content = stream.read(1 << 25)
    except (EOFError, OSError, zlib.error) as error:
        raise ValueError("truncated or damaged") from error  # pooch tries again on a ValueError
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise ValueError("wrong content (the checksum differs)")
    return payload if is_gzip else gzip.compress(payload, compresslevel=6, mtime=0)


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or str(error)


def _keep(path: Path, payload: bytes) -> None:
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(payload)
    except OSError as error:  # the run can go on without a copy for the next one
        print(f"Warning: could not keep {path}: {error.strerror}.", file=sys.stderr)
