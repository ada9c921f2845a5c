"""One reader for each form of data file. The content decides which, never the file's name."""

from pathlib import Path

import numpy as np

from usps_srm.data.examples import Examples, Part
from usps_srm.data.readers.arrays import is_hdf5, is_npz, read_hdf5, read_npz
from usps_srm.data.readers.content import read_content, text_lines
from usps_srm.data.readers.folder import read_folder
from usps_srm.data.readers.libsvm import is_libsvm, read_libsvm
from usps_srm.data.readers.table import read_table
from usps_srm.errors import UserError

_HEAD_BYTES = 1 << 16


def read_examples(path: Path, part: Part, like: Examples | None = None) -> Examples:
    """`part` picks from a file that holds both. A sparse file is laid out `like` its fellow."""
    path = path.expanduser()
    try:
        examples = read_folder(path) if path.is_dir() else _read_file(path, part, like)
    except OSError as error:
        raise UserError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    if not len(examples):
        raise UserError(f"{examples.name} holds no images.")
    finite = np.isfinite(examples.pixels).all(axis=(1, 2))
    if not finite.all():
        raise UserError(
            f"{examples.locate(int(finite.argmin()))}: a pixel is missing or not finite."
        )
    return examples


def _read_file(path: Path, part: Part, like: Examples | None) -> Examples:
    name, content = str(path), read_content(path)
    if is_npz(content):
        return read_npz(name, content, part)
    if is_hdf5(content):
        return read_hdf5(name, content, part)
    if content.startswith(b"\x93NUMPY"):
        raise UserError(f"{name} is a single array. Use numpy.savez(FILE, x=images, y=labels).")
    if _is_web_page(content):
        raise UserError(f"{name} is an HTML or XML page, not data: probably a failed download.")
    if is_libsvm(text_lines(name, content)):
        return read_libsvm(name, content, like)
    return read_table(name, content)


def _is_web_page(content: bytes) -> bool:
    head = content[:_HEAD_BYTES].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    return head.startswith((b"<!", b"<html", b"<head", b"<body", b"<?xml", b"<h1", b"<title"))
