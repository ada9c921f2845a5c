"""One reader for each form of data file. The content decides which, never the file's name."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.content import decoding, read_content, refuse_other_forms
from usps_srm.data.examples import Examples, Part
from usps_srm.data.limits import check_size
from usps_srm.data.readers.arrays import pair_arrays
from usps_srm.data.readers.binary import open_arrays
from usps_srm.data.readers.folder import read_folder
from usps_srm.data.readers.libsvm import LIBSVM_ROW, read_libsvm
from usps_srm.data.readers.table import read_table


def read_examples(
    path: Path,
    part: Part,
    like: Examples | None = None,
    label_column: str | None = None,
    group_column: str | None = None,
) -> Examples:
    """As `read_images`, but the images must have labels."""
    examples = read_images(path, part, like, label_column, group_column)
    if not examples.labels:
        advice = (
            "Move its pictures into one subfolder for each class, as in 7/a.png."
            if examples.is_folder
            else "A table needs a column of them, an IDX file such as t10k-images its t10k-labels "
            "beside it, and an array a second one, as in numpy.savez(FILE, x=images, y=labels)."
        )
        raise UserError(f"{examples.name} has no labels. {advice}")
    return examples


def read_images(
    path: Path,
    part: Part = "test",
    like: Examples | None = None,
    label_column: str | None = None,
    group_column: str | None = None,
) -> Examples:
    """Square images on the file's own scale, with their labels if it has any.

    They come in the file's order. A folder's are sorted by subfolder and then by name, with 2.png
    before 10.png. `part` picks from a file that holds both. A sparse file, or a table with the
    same columns, is laid out `like` its fellow. A table's `label_column` is first, last or a name.
    Its `group_column`, if it has one of that name, holds ids and no pixel.
    """
    path = path.expanduser()
    try:
        if path.is_dir():
            found = read_folder(path, part, like)
        else:
            found = _read_file(path, part, like, label_column, group_column)
    except OSError as error:
        raise UserError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    if not len(found):
        raise UserError(f"{found.name} holds no images.")
    check_size(found.name, len(found), found.side**2)
    if not (finite := np.isfinite(found.pixels).all(axis=(1, 2))).all():
        raise UserError(f"{found.locate(int(finite.argmin()))}: a pixel is missing or not finite.")
    if like and found.columns != like.columns and {*found.columns} == {*like.columns}:
        order = np.argsort(found.columns)[np.argsort(np.argsort(like.columns))]
        pixels = found.pixels.reshape(len(found), -1)[:, order].reshape(found.pixels.shape)
        return replace(found, pixels=pixels, columns=like.columns)
    return found


@np.errstate(over="ignore")  # a pixel too large for float32 is refused above, as not finite
def _read_file(
    path: Path,
    part: Part,
    like: Examples | None,
    label_column: str | None,
    group_column: str | None,
) -> Examples:
    name, content = str(path), read_content(path)
    with decoding(name):
        if opened := open_arrays(path, content):
            return pair_arrays(name, *opened, part)
    refuse_other_forms(name, content)
    if LIBSVM_ROW.search(content, endpos=1 << 18):
        return read_libsvm(name, content, like)
    return read_table(name, content, part, like, label_column, group_column)
