"""One reader for each form of data file. The content decides which, never the file's name."""

from pathlib import Path

import numpy as np

from usps_srm.data.examples import Examples, Part
from usps_srm.data.readers.arrays import is_hdf5, is_npz, read_hdf5, read_npy, read_npz
from usps_srm.data.readers.content import read_content, text_lines
from usps_srm.data.readers.folder import read_folder
from usps_srm.data.readers.libsvm import is_libsvm, read_libsvm
from usps_srm.data.readers.table import read_table
from usps_srm.errors import UserError

_HEAD_BYTES = 1 << 16


def read_examples(
    path: Path, part: Part, like: Examples | None = None, label_column: str | None = None
) -> Examples:
    """As `read_images`, but the images must have labels."""
    examples = read_images(path, part, like, label_column)
    if not examples.labels:
        raise UserError(
            f"{examples.name} has no labels. A table needs a column of them, a folder one "
            "subfolder for each class, and arrays a second one: numpy.savez(FILE, x=X, y=y)."
        )
    return examples


def read_images(
    path: Path, part: Part = "test", like: Examples | None = None, label_column: str | None = None
) -> Examples:
    """Square images on the file's own scale, with their labels if it has any.

    They come in the file's order. A folder's are sorted by subfolder and then by name, with 2.png
    before 10.png. `part` picks from a file that holds both. A sparse file is laid out `like` its
    fellow. `label_column` is "first", "last" or a name, and only tables use it.
    """
    path = path.expanduser()
    try:
        examples = (
            read_folder(path) if path.is_dir() else _read_file(path, part, like, label_column)
        )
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


def _read_file(path: Path, part: Part, like: Examples | None, label_column: str | None) -> Examples:
    name, content = str(path), read_content(path)
    if is_npz(content):
        return read_npz(name, content, part)
    if is_hdf5(content):
        return read_hdf5(name, content, part)
    if content.startswith(b"\x93NUMPY"):
        return read_npy(name, content)
    if _is_web_page(content):
        raise UserError(f"{name} is an HTML or XML page, not data: probably a failed download.")
    if is_libsvm(text_lines(name, content)):
        return read_libsvm(name, content, like)
    return read_table(name, content, label_column)


def _is_web_page(content: bytes) -> bool:
    head = content[:_HEAD_BYTES].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    return head.startswith((b"<!", b"<html", b"<head", b"<body", b"<?xml", b"<h1", b"<title"))
