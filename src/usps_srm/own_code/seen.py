"""The record of what a user's code depends on, and whether it still holds."""

import os
import sys
import sysconfig
from contextlib import suppress
from importlib import metadata
from importlib.machinery import ModuleSpec
from pathlib import Path

from usps_srm.common.digests import content_version, digest, source_digest

# The version of each thing, or None if it was looked for and is missing. A name is that of a
# file, of a folder that was listed (with a final slash), or begins with one of these:
Seen = dict[str, str | None]
VARIABLE, LIBRARY = "variable:", "library:"
MODULE = "module:"  # the user's, from PYTHONPATH or an editable install. Its version is its file
IN_WORDS = {VARIABLE: "the environment variable ", LIBRARY: "the library ", MODULE: "the module "}
NO_ROOT = Path("/")  # for a record whose paths are all absolute

# For each environment variable that a user's code has set: what it was, and what it was set to.
assigned: dict[str, tuple[str | None, str | None]] = {}

_INSTALLED = (
    Path(sysconfig.get_path("stdlib")),
    Path(sysconfig.get_path("stdlib")).resolve(),
    Path(__file__).parents[1],
)


def changes(seen: Seen, root: Path = Path(), files_only: bool = False) -> list[str]:
    """What is no longer as it was seen. With `files_only`, among the code and data files."""
    return [
        _in_words(name)
        for name, then in seen.items()
        if not (files_only and (name.startswith((VARIABLE, LIBRARY)) or name.endswith("/")))
        and version(name, root) != then
    ]


def source_files(seen: Seen, root: Path = Path()) -> list[Path]:
    """Each is `root / name`, so one that lies outside `root` has an absolute path."""
    return [root / name for name, then in seen.items() if then and _is_source(name)]


def libraries(seen: Seen) -> list[str]:
    """By their names for pip."""
    return [
        name.removeprefix(LIBRARY)
        for name, then in seen.items()
        if then and name.startswith(LIBRARY)
    ]


def version(name: str, root: Path = Path()) -> str | None:
    with suppress(OSError, metadata.PackageNotFoundError):
        if name.startswith(LIBRARY):
            return metadata.version(name.removeprefix(LIBRARY))
        if name.startswith(VARIABLE):
            value = given_value(name.removeprefix(VARIABLE))
            return None if value is None else digest(os.fsencode(value))
        if name.startswith(MODULE):
            spec = find_shared(name.removeprefix(MODULE))
            return _from(root, str(Path(spec.origin).resolve())) if spec and spec.origin else None
        if name.endswith("/"):
            entries = sorted(entry.name for entry in (root / name).iterdir())
            listed = [entry for entry in entries if not entry.startswith((".", "__pycache__"))]
            return digest(os.fsencode("/".join(listed)))
        if _is_source(name):
            return source_digest((root / name).read_bytes())
        return content_version(root / name)
    return None


def given_value(variable: str) -> str | None:
    """Of an environment variable, before a user's code set it."""
    now = os.environ.get(variable)
    before, after = assigned.get(variable, (now, now))
    return before if now == after else now


def relative_to(root: Path, seen: Seen) -> Seen:
    """Sorted, and with the paths under `root` starting from there, so that a project can move."""
    moved = {_from(root, name): then and _from(root, then) for name, then in seen.items()}
    return dict(sorted(moved.items()))


def _from(root: Path, name: str) -> str:
    return name.removeprefix(f"{root.resolve()}/") or "./"


def find_shared(top: str) -> ModuleSpec | None:
    """Where the rest of the process would find it, whatever has been imported under that name."""
    return next(filter(None, (finder.find_spec(top, None) for finder in sys.meta_path)), None)


def is_installed(path: Path) -> bool:
    """Whether it belongs to Python, to a library or to this package."""
    in_library = {"site-packages", "dist-packages"} & set(path.parts)
    return bool(in_library) or any(map(path.is_relative_to, _INSTALLED))


def _is_source(name: str) -> bool:
    return name.endswith(".py") and not name.startswith(tuple(IN_WORDS))


def _in_words(name: str) -> str:
    kind, colon, rest = name.partition(":")
    return IN_WORDS.get(kind + colon, kind + colon) + rest
