"""LIBSVM files: `label index:value ...`, where a pixel that is left out is 0."""

import io
import math
import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from usps_srm.data.examples import Examples, is_square, square_side
from usps_srm.data.limits import check_size
from usps_srm.data.readers.content import text_lines
from usps_srm.errors import UserError

_ROW_START = re.compile(r"\s*[^\s,;:#]+\s+(qid:\d+\s+)?\d+:[^\s:]+\s+\d+:")
_SAMPLE_LINES = 20
_ROWS_PER_BATCH = 1000

Line = tuple[int, str]


def is_libsvm(lines: Iterable[str]) -> bool:
    return any(_ROW_START.match(line) for line in islice(lines, _SAMPLE_LINES))


def read_libsvm(name: str, content: bytes, like: Examples | None) -> Examples:
    numbered = enumerate(text_lines(name, content), start=1)
    lines = ((number, line) for number, line in numbered if line.partition("#")[0].strip())
    matrices, labels = [], []
    rows: list[int] = []
    while batch := list(islice(lines, _ROWS_PER_BATCH)):
        matrices.append(_parse(name, batch))
        labels += [line.split(maxsplit=1)[0] for _, line in batch]
        rows += [number for number, _ in batch]
        check_size(name, len(rows), matrices[-1].shape[1] - 1)
    listed = np.concatenate([matrix.getnnz(axis=1) for matrix in matrices])
    if len(rows) > 1 and listed[-1] < listed[:-1].min() and not content[-1:].isspace():
        raise UserError(
            f"{name}, row {rows[-1]}: the last row is cut short. Is the file truncated?"
        )
    highest = max(matrix.shape[1] for matrix in matrices) - 1
    shown = _shown_first_index(matrices, highest, like)
    first_index = 0 if shown == 0 or (shown is None and like and like.first_index == 0) else 1
    width = highest + 1 - first_index
    if (listed == width).all():  # nothing is left out, so the width is exact
        side = square_side(f"{name}, row {rows[0]}", width)
    else:
        side = max(math.isqrt(max(width, 4) - 1) + 1, like.side if like else 0)
    check_size(name, len(rows), side**2)
    for matrix in matrices:
        matrix.resize(matrix.shape[0], first_index + side**2)
    pixels = np.concatenate([matrix.toarray()[:, first_index:] for matrix in matrices])
    warnings = []
    if width < side**2:
        warnings.append(
            f"{name}: no row lists the last {side**2 - width} pixels. The images are taken to be "
            f"{side}x{side}, with indices from {first_index}."
            + (" If they count from 0, add `0:0` to a row." if first_index else "")
        )
    form = f"LIBSVM, indices from {first_index}"
    images = pixels.reshape(-1, side, side)
    return Examples(name, form, images, labels, rows, warnings, first_index=shown)


def _shown_first_index(matrices: list[Any], highest: int, like: Examples | None) -> int | None:
    """Only a row that lists the first or the last pixel tells, and corners are mostly blank."""
    if any((matrix.indices == 0).any() for matrix in matrices):
        return 0
    return 1 if (highest == like.side**2 if like else is_square(highest)) else None


def _parse(name: str, lines: list[Line]) -> Any:
    """A sparse matrix whose columns are the indices as written."""
    from sklearn.datasets import load_svmlight_file

    text = "".join(line for _, line in lines)
    try:
        matrix, labels = load_svmlight_file(
            io.BytesIO(text.encode()), dtype=np.float32, zero_based=True
        )
        if not np.isfinite(labels).all():
            raise ValueError("the label is missing")
    except (ValueError, OverflowError) as error:
        if len(lines) > 1:  # scikit-learn does not say which row is at fault
            for line in lines:
                _parse(name, [line])
        raise UserError(
            f"{name}, row {lines[0][0]}: not LIBSVM's `label index:value ...` ({error})."
        ) from error
    return matrix
