"""LIBSVM files: `label index:value ...`, where a pixel that is left out is 0."""

import io
import math
import re
from typing import Any

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.content import text_lines
from usps_srm.data.examples import Examples, is_square, square_side
from usps_srm.data.limits import check_size

LIBSVM_ROW = re.compile(rb"(^|[\r\n]) *[^\s,;:#]+[ \t]+(qid:\d+\s+)?\d+:[^\s:]+[ \t]+\d+:")


def read_libsvm(name: str, content: bytes, like: Examples | None) -> Examples:
    numbered = enumerate(text_lines(name, content), start=1)
    lines = {row: line for row, line in numbered if line.partition("#")[0].strip()}
    rows, labels = list(lines), [line.split(maxsplit=1)[0] for line in lines.values()]
    check_size(name, len(rows), content.count(b":") // len(rows))
    matrix = _parse(name, lines, rows)
    listed, highest = matrix.getnnz(axis=1), matrix.shape[1] - 1
    if len(rows) > 1 and listed[-1] < listed[:-1].min() and not content[-1:].isspace():
        raise UserError(f"{name}, row {rows[-1]}: the last row is cut short, as if truncated.")
    # Only a row that lists the first or the last pixel tells, and corners are mostly blank.
    lists_last = highest == like.side**2 if like else is_square(highest)
    shown = 0 if (matrix.indices == 0).any() else 1 if lists_last else None
    first_index = 0 if shown == 0 or (shown is None and like and like.first_index == 0) else 1
    width = highest + 1 - first_index
    if (listed == width).all():  # nothing is left out, so the width is exact
        side = square_side(f"{name}, row {rows[0]}", width)
    else:
        side = max(math.isqrt(max(width, 4) - 1) + 1, like.side if like else 0)
    check_size(name, len(rows), side**2)
    matrix.resize(len(rows), first_index + side**2)
    images = matrix.toarray()[:, first_index:].reshape(-1, side, side)
    warnings = []
    if width < side**2:
        warnings.append(
            f"{name}: no row lists the last {side**2 - width} pixels. The images are taken to be "
            f"{side}x{side}, with indices from {first_index}."
            + (" If they count from 0, add `0:0` to a row." if first_index else "")
        )
    form = f"LIBSVM, indices from {first_index}"
    return Examples(name, form, images, labels, rows, warnings, first_index=shown)


def _parse(name: str, lines: dict[int, str], rows: list[int]) -> Any:
    """A sparse matrix whose columns are the indices as written."""
    from sklearn.datasets import load_svmlight_file

    text = io.BytesIO("".join(lines[row] for row in rows).encode())
    try:
        matrix, labels = load_svmlight_file(text, dtype=np.float32, zero_based=True)
        if not np.isfinite(labels).all():
            raise ValueError("the label is missing")
    except (ValueError, OverflowError) as error:
        if half := len(rows) // 2:  # scikit-learn does not say which row is at fault
            _parse(name, lines, rows[:half])
            _parse(name, lines, rows[half:])
        raise UserError(f"{name}, row {rows[0]}: not LIBSVM's index:value ({error}).") from error
    return matrix
