"""Digests that go into a rule's `params`, so that Snakemake reruns it when they change."""

import hashlib
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
IMPORT = re.compile(r"^\s*from usps_srm\.?([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
LARGE_FILE = 256 * 2**20


def code_version(*modules: str) -> str:
    """Of modules such as "jobs.fit", and of all that they import from this package."""
    files: set[Path] = set()
    waiting = [_file(module) for module in modules]
    while waiting:
        if (file := waiting.pop()) not in files:
            files.add(file)
            waiting += _imports(file)
    return _digest(b"".join(file.read_bytes() for file in sorted(files)))


def content_version(path: Path) -> str:
    """Of a user's file or folder. Unlike a time stamp, it notices an older file moved in."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        listing = [f"{file.relative_to(path)} {content_version(file)}" for file in files]
        return _digest("\n".join(listing).encode(errors="surrogateescape"))
    status = path.stat()
    if status.st_size > LARGE_FILE or not path.is_file():  # too slow to read at every start
        return f"{status.st_size}-{status.st_mtime_ns}"
    return _digest(path.read_bytes())


def _file(module: str) -> Path:
    path = PACKAGE.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() and path != PACKAGE else path.with_suffix(".py")


@cache
def _imports(file: Path) -> list[Path]:
    found = []
    for module, names in IMPORT.findall(file.read_text(encoding="utf-8")):
        found += [_file(module), *(_file(f"{module}.{name}") for name in re.findall(r"\w+", names))]
    return [candidate for candidate in found if candidate.is_file()]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
