"""Digests of content. Unlike time stamps, they survive a copy and notice an older file moved in."""

import ast
import hashlib
from functools import cache
from pathlib import Path

LENGTH = 16
MAX_BYTES = 1 << 30  # of a file whose content is read


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:LENGTH]


@cache
def source_digest(source: bytes) -> str:
    """Of Python code, without its comments, docstrings and layout."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # whoever imports it will say so
        return digest(source)
    for node in ast.walk(tree):
        has_body = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        if has_body and ast.get_docstring(node) is not None:  # type: ignore[arg-type]
            del node.body[0]  # type: ignore[attr-defined]
    return digest(ast.unparse(tree).encode())


def content_version(path: Path) -> str | None:
    """Of a file, or of a folder as deep as digits are read from it. None if it is missing."""
    if path.is_dir():
        entries = sorted([*path.glob("*"), *path.glob("*/*")])  # these follow links, unlike **
        listing = [f"{e.relative_to(path)} {e.is_dir() or content_version(e)}" for e in entries]
        return digest("\n".join(listing).encode(errors="surrogateescape"))
    try:
        status = path.stat()
        if status.st_size > MAX_BYTES or not path.is_file():  # too slow to read, or read only once
            return f"{status.st_size}-{status.st_mtime_ns}"
        return _file_digest(path.absolute(), status.st_ino, status.st_size, status.st_ctime_ns)
    except OSError:
        return None


@cache
def _file_digest(path: Path, *_state: int) -> str:
    """The state has the time of the last change, which unlike `st_mtime` no program can set."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:LENGTH]
