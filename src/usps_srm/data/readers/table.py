"""One image a row: ESL's text, and CSV or TSV as pandas, R and spreadsheets save them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import itemgetter
from statistics import mode

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.examples import Examples, Part
from usps_srm.data.limits import check_size
from usps_srm.data.numerals import is_missing, parse_number, plain_spelling
from usps_srm.data.readers.arrays import as_labels
from usps_srm.data.readers.cells import SEPARATORS, Row, find_separator, split_rows
from usps_srm.data.readers.content import text_lines
from usps_srm.data.readers.layout import Layout, filled_width, find_layout, is_data

_ADVICE = "Say where the labels are: label_column=first, last or NAME (check: --label-column)."
_CHANCE = 8  # a score that a pixel rarely reaches by chance
_LEAD = 4  # how many times the last column's score the first one needs


def read_table(name: str, content: bytes, part: Part, label_column: str | None) -> Examples:
    separator = find_separator(text_lines(name, content))
    count = sum(bool(line.strip(f"{separator} \n")) for line in text_lines(name, content))
    rows = split_rows(name, text_lines(name, content), separator)
    form = f"a table separated by {SEPARATORS[separator]}"
    return read_rows(name, form, rows, count, part, label_column)


def read_rows(
    name: str, form: str, rows: Iterator[Row], count: int, part: Part, label_column: str | None
) -> Examples:
    """`count` is at least the number of images, so that too many are refused before parsing."""
    sample = list(islice(rows, 20))
    sample += islice(rows, 180 if all(len(row.cells) < 10_000 for row in sample) else 0)  # memory
    layout = find_layout(name, sample, label_column)
    check_size(name, count - layout.first_row, len(layout.pixels))
    pixels = np.empty((count, len(layout.pixels)), np.float32)
    marks, numbers = [], list[int]()
    for number, cells in chain(sample, rows):
        is_comment = cells[0].startswith("#") and not is_data(cells)  # "#" may also be a class
        if number >= layout.first_row and cells != layout.header and not is_comment:
            _check_row(f"{name}, row {number}", cells, layout)
            pixels[len(numbers)] = _parse(f"{name}, row {number}", cells, layout.pixels)
            marks.append([cells[column] for column in layout.labels])
            numbers.append(number)
    pixels, labels, warnings = pixels[: len(numbers)], list(chain(*marks)), []
    if len(layout.labels) > 1:
        labels = as_labels(name, np.vectorize(parse_number, [float])(marks))
        if layout.header:
            warnings.append(f"{name}: the one-hot columns are numbered from 0, not named.")
    if labels and labels[-1].strip().lower() in {"total", "grand total"} - {*labels[:-1]}:
        raise UserError(f"{name}, row {numbers[-1]}: a row of totals is not an image. Remove it.")
    if layout.is_assumed and np.isfinite(pixels).all():
        _check_label_end(name, labels, pixels, part)
    where = ", ".join(str(column + 1) for column in layout.labels) or "none"
    form += f", {'with' if layout.header else 'no'} header, images from row {numbers[0]}"
    images = pixels.reshape(-1, layout.side, layout.side)
    return Examples(name, f"{form}, label in column {where}", images, labels, numbers, warnings)


def _check_row(where: str, cells: list[str], layout: Layout) -> None:
    width = filled_width(cells)
    if width > layout.width or len(cells) <= max(layout.labels + layout.pixels):
        raise UserError(
            f"{where}: {width} column(s) where other rows have {layout.width}. "
            "The row is ragged, truncated or not an image."
        )
    if missing := [cells[column] for column in layout.labels if is_missing(cells[column])]:
        raise UserError(f"{where}: the label is missing (the cell holds {missing[0]!r}).")


def _parse(where: str, cells: list[str], columns: list[int]) -> np.ndarray | list[float]:
    with suppress(ValueError):  # rarer spellings, and faults, take the slower way
        return np.array(itemgetter(*columns)(cells), np.float64)
    values = []
    for column in columns:
        try:
            values.append(float(plain_spelling(cell := cells[column])))
        except ValueError:
            fault = "missing" if is_missing(cell) else f"{cell[:40]!r}, not a number"
            tip = f" {_ADVICE}" if column == columns[-1] and fault != "missing" else ""
            raise UserError(f"{where}: the pixel in column {column + 1} is {fault}.{tip}") from None
    return values


def _check_label_end(name: str, labels: list[str], pixels: np.ndarray, part: Part) -> None:
    """`pixels` is (n, s*s). If the labels are last, the first column is really the first pixel."""
    first = np.array([parse_number(label) for label in labels], np.float32)
    if np.isnan(first).any() or (len(first) > 3 and (np.diff(first) == 1).all()):
        return  # text and row numbers are no pixels
    last, inner = pixels[:, -1], pixels[:, :-1]
    for_first, for_last = _score(first, inner[:, 0], inner), _score(last, inner[:, -1], inner)
    needed = max(for_last, 0)
    if part == "train" or len(last) > 100:  # a small test file can show little, so it is trusted
        is_rival = (last % 1 == 0).all() and 0 < np.ptp(last) < max(10, len(last))
        needed = _LEAD * needed + max(_CHANCE, len(last) / 10) * (is_rival and for_last > -_CHANCE)
    is_tiny = needed == 0 and len(last) <= 20  # too few rows to expect labels to repeat
    if for_last == np.inf or (for_first < needed and not is_tiny):
        end = "last column looks like the labels" if for_last > 0 else "first column may be a pixel"
        raise UserError(f"{name}: the {end}. {_ADVICE}")


def _score(column: np.ndarray, beside: np.ndarray, inner: np.ndarray) -> float:
    """How much a column looks like labels. A corner pixel holds the background, or what the pixel
    beside it holds, so this is a chi-square over the other values. Unlikely labels cost."""
    if np.abs(column).max() > 1.5 * max(inner.max(), -inner.min()):  # far off the pixels' scale
        return np.inf
    values, places = np.unique([column, beside], return_inverse=True)
    own, other = (np.bincount(row, minlength=len(values)) for row in places)
    surplus = np.maximum(own - other, 0) ** 2 / (own + other)
    cost = np.select([values % 1 != 0, (values < 0) | (values > 10)], [_CHANCE, 2], 0)
    is_usual = np.isin(values, [mode(beside.tolist()), mode(inner[:50].ravel().tolist())])
    return float((surplus - cost)[(own > 0) & ~is_usual].sum())
