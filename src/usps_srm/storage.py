"""Result files: written whole or not at all, with a format version, and never as pickles."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.errors import UserError

FORMAT_VERSION = 1
_RECORD = "record.json"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_record(path: Path, record: Mapping[str, Any]) -> None:
    write_text(path, _encode(record))


def read_record(path: Path) -> dict[str, Any]:
    return _decode(path.read_text(encoding="utf-8"), path)


def write_arrays(
    path: Path, arrays: Mapping[str, np.ndarray], record: Mapping[str, Any] | None = None
) -> None:
    """Save arrays as `.npz`, with a JSON record that describes them."""
    members: dict[str, Any] = {**arrays, _RECORD: np.array(_encode(record or {}).encode())}
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, allow_pickle=False, **members)


def read_arrays(path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    with np.load(path, allow_pickle=False) as archive:
        arrays = dict(archive)
    return arrays, _decode(arrays.pop(_RECORD).item().decode(), path)


def _encode(record: Mapping[str, Any]) -> str:
    return json.dumps({"format_version": FORMAT_VERSION, **record}, indent=1) + "\n"


def _decode(text: str, path: Path) -> dict[str, Any]:
    record: dict[str, Any] = json.loads(text)
    version = record.pop("format_version")
    if version > FORMAT_VERSION:
        raise UserError(f"{path} has format {version}, from a newer usps-srm. Upgrade to read it.")
    return record
