"""Result files: written whole or not at all, with a format version, and never as pickles."""

import json
import os
import shutil
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.common.errors import UserError

FORMAT_VERSION = 3
MEND = "Run the workflow again, with the same config, to make it anew."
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
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)


def copy_file(source: Path, path: Path) -> None:
    with replacing(path) as scratch:
        shutil.copyfile(source, scratch)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_table(path: Path, table: Any, decimals: int | None = None) -> None:
    """A DataFrame, as CSV."""
    form = f"%.{decimals}f" if decimals else None
    write_text(path, table.to_csv(index=False, float_format=form, lineterminator="\n"))


def write_record(path: Path, record: Mapping[str, Any]) -> None:
    write_text(path, _encode(record))


def read_record(path: Path) -> dict[str, Any]:
    with reading(path):
        return _decode(path.read_text(encoding="utf-8"), path)


def format_of(path: Path) -> int:
    with reading(path):
        return int(json.loads(path.read_text(encoding="utf-8"))["format_version"])


def write_arrays(
    path: Path, arrays: Mapping[str, np.ndarray], record: Mapping[str, Any] | None = None
) -> None:
    """Save arrays as `.npz`, with a JSON record that describes them."""
    members: dict[str, Any] = {**arrays, _RECORD: np.array(_encode(record or {}).encode())}
    # savez has allow_pickle=False only from NumPy 2.2 on.
    if any(np.asarray(array).dtype.hasobject for array in members.values()):
        raise ValueError("Object arrays cannot be saved without pickles.")
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **members)


def read_arrays(path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    with reading(path), path.open("rb") as file:
        arrays = dict(np.load(file, allow_pickle=False))
        return arrays, _decode(arrays.pop(_RECORD).item().decode(), path)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file, whatever is wrong with it."""
    try:
        yield
    except FileNotFoundError:
        raise UserError(f"{path} is missing. {MEND}") from None
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise UserError(f"{path} is truncated or damaged. {MEND}") from error


def _encode(record: Mapping[str, Any]) -> str:
    return json.dumps({"format_version": FORMAT_VERSION, **record}, indent=1) + "\n"


def _decode(text: str, path: Path) -> dict[str, Any]:
    record: dict[str, Any] = json.loads(text)
    version = record.pop("format_version")
    if version > FORMAT_VERSION:
        raise UserError(f"{path} has format {version}, from a newer usps-srm. Upgrade to read it.")
    return record
