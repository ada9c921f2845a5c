"""Noting what a user's code reads, through Python's audit events."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from usps_srm.own_code.seen import Seen, is_installed, relative_to, version

READS = "__usps_srm_reads__"  # among a user's builtins, where it marks that code's frames
SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/", "/usr/lib/", f"{sys.prefix}/share/")
EVENTS = {
    "open",
    "os.listdir",
    "os.scandir",
    "os.rename",
    "sqlite3.connect",
    "tempfile.mkdtemp",
}


class Reads:
    """All that one copy of a user's code has read. It may keep any of it in memory."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.seen: Seen = {}  # paths are absolute
        self.written: set[Path] = set()
        self.library = ""  # the installed package that stands for the user's code, if one does

    def note(self, name: str) -> None:
        if name not in self.seen:
            with unwatched():
                self.seen[name] = version(name)
        self.in_use()

    def in_use(self) -> None:
        for used in _watches:
            used[self] = None

    def note_path(self, path: Path, listed: bool = False) -> None:
        if not self._is_input(path):
            return
        if listed:
            self.note(f"{path}/")
        elif not path.is_dir():
            self.note(str(path))

    def note_written(self, path: Path) -> None:
        self.written.add(path)
        self.seen.pop(str(path), None)

    def _is_input(self, path: Path) -> bool:
        if is_installed(path) or self.written.intersection([path, *path.parents]):
            return False
        caches = os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser()
        return path.is_relative_to(self.root) or not f"{path}/".startswith((*SYSTEM, f"{caches}/"))


_watches: list[dict[Reads, None]] = []  # for each open block, the code that it has used
_thread = threading.local()


@contextmanager
def watching(root: Path = Path()) -> Iterator[Seen]:
    """What the code that is loaded in this block depends on. It is filled in as the block ends."""
    seen: Seen = {}
    used: dict[Reads, None] = {}
    root = root.resolve()
    _watches.append(used)
    try:
        yield seen
    finally:
        _watches[:] = [other for other in _watches if other is not used]
        # Of two versions of a file the first is kept, so that an edit meanwhile is a change.
        merged = {name: then for reads in reversed(used) for name, then in reads.seen.items()}
        seen.update(relative_to(root, merged))


@cache
def listen() -> None:
    """Once, since a hook cannot be removed."""
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in EVENTS or getattr(_thread, "unwatched", False):
        return
    with unwatched(), suppress(OSError, ValueError):  # the call itself will report a bad path
        name = arguments[1 if event == "os.rename" else 0]
        if isinstance(name, int) or name in ("", ":memory:"):
            return
        readers, importing = _readers(sys._getframe().f_back)
        for reads in readers:
            path = absolute(os.fsdecode(name or "."))
            if event in ("os.rename", "tempfile.mkdtemp") or _is_write(event, arguments):
                reads.note_written(path)
            elif not importing:
                reads.note_path(path, listed=event in ("os.listdir", "os.scandir"))
            elif path.suffix in (".py", ".pyc"):  # whatever else an import reads is a library's
                reads.note_path(path if path.suffix == ".py" else Path(source_from_cache(path)))


def _is_write(event: str, arguments: tuple[Any, ...]) -> bool:
    return event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL))


def _readers(frame: FrameType | None) -> tuple[list[Reads], bool]:
    """Whose code led to this frame, and whether it did so through an import."""
    in_use = [reads for used in _watches for reads in used]
    packages = set()
    importing = False
    while frame:
        if READS in frame.f_builtins:
            return [frame.f_builtins[READS]], importing
        importing |= frame.f_code.co_filename.startswith("<frozen importlib")
        packages.add(str(frame.f_globals.get("__name__")).partition(".")[0])
        frame = frame.f_back
    if "threading" in packages and "usps_srm" not in packages:  # as in pool.map(np.load, files)
        return in_use, importing
    return [reads for reads in in_use if reads.library in packages], importing


def absolute(path: str | Path) -> Path:
    """Links are kept where they can be, since pointing one elsewhere is a change."""
    path = Path(path).absolute()
    return path.resolve() if ".." in path.parts else path


@contextmanager
def unwatched() -> Iterator[None]:
    before = getattr(_thread, "unwatched", False)
    _thread.unwatched = True
    try:
        yield
    finally:
        _thread.unwatched = before
