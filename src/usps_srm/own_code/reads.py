"""Noting what a user's code reads, through Python's audit events."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

from usps_srm.own_code.seen import NO_ROOT, Seen, is_installed, relative_to, version

READS = "__usps_srm_reads__"  # among a user's builtins, where it marks that code's frames
SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/share/", "/usr/lib/", f"{sys.prefix}/share/")
LISTINGS = {"os.listdir", "os.scandir"}
EVENTS = {"open", "os.rename", "os.remove", "sqlite3.connect", "tempfile.mkdtemp", *LISTINGS}
WRITING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL | os.O_APPEND
# These read for themselves: the lines of a traceback, what is installed, compiled kernels.
BOOKKEEPERS = ("linecache", "importlib.metadata", "importlib_metadata", "torch._inductor")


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
                self.seen[name] = version(name, NO_ROOT)
        self.in_use()

    def in_use(self) -> None:
        for used in _watches:
            used.setdefault(self, time.time_ns())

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


_watches: list[dict[Reads, int]] = []  # for each open block: the code in use, and since when
_thread = threading.local()


@contextmanager
def watching(root: Path = Path()) -> Iterator[Seen]:
    """What the code that is loaded in this block depends on. It is filled in as the block ends."""
    seen: Seen = {}
    used: dict[Reads, int] = {}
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
        path = _path_in(event, arguments)
        readers, between = readers_of(sys._getframe().f_back)
        if not path or any(module.startswith(BOOKKEEPERS) for module in between):
            return
        for reads in readers:
            if _is_output(event, arguments, path) or _was_saved(path, reads, between):
                reads.note_written(path)
            elif not any(module.startswith("importlib._bootstrap") for module in between):
                reads.note_path(path, listed=event in LISTINGS)
            elif path.suffix in (".py", ".pyc"):  # whatever else an import reads is a library's
                reads.note_path(path if path.suffix == ".py" else Path(source_from_cache(path)))


def _path_in(event: str, arguments: tuple[Any, ...]) -> Path | None:
    name = arguments[1 if event == "os.rename" else 0]
    from_descriptor = event in ("os.rename", "os.remove") and arguments[-1] != -1
    if isinstance(name, int) or from_descriptor:
        return None
    name = os.fsdecode("." if name is None else name)
    if event == "sqlite3.connect" and name.startswith("file:"):
        name = unquote(urlsplit(name).path)
    return None if name in ("", ":memory:") else absolute(name)


def _is_output(event: str, arguments: tuple[Any, ...], path: Path) -> bool:
    if event == "open":  # tempfile names the folder in which it opens a file
        return bool(arguments[2] & WRITING) and not path.is_dir()
    if event == "sqlite3.connect":
        return not path.exists()
    return event not in LISTINGS


def _was_saved(path: Path, reads: Reads, between: set[str]) -> bool:
    """Whether `torch.load` reads a checkpoint of this fit. `torch.save` writes with no event."""
    if "torch.serialization" not in between or not path.exists():
        return False
    return any(used[reads] < path.stat().st_ctime_ns for used in _watches if reads in used)


def readers_of(frame: FrameType | None) -> tuple[list[Reads], set[str]]:
    """Whose code led to this frame, and through which modules."""
    between: set[str] = set()
    while frame:
        if READS in frame.f_builtins:
            return [frame.f_builtins[READS]], between
        between.add(str(frame.f_globals.get("__name__")))
        frame = frame.f_back
    in_use = [reads for used in _watches for reads in used]
    packages = {module.partition(".")[0] for module in between}
    if "threading" in packages and "usps_srm" not in packages:  # as in pool.map(np.load, files)
        return in_use, between
    return [reads for reads in in_use if reads.library in packages], between


def absolute(path: str | os.PathLike[str]) -> Path:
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
