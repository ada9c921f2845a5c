"""One image a row: ESL's text, and CSV or TSV as pandas, R and spreadsheets save them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from operator import itemgetter

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.content import text_lines
from usps_srm.data.examples import Examples, Part
from usps_srm.data.limits import check_size
from usps_srm.data.numerals import is_missing, parse_number, plain_spelling
from usps_srm.data.readers.arff import ARFF_START, arff_attributes, arff_rows
from usps_srm.data.readers.arrays import as_labels
from usps_srm.data.readers.cells import SEPARATORS, Row, find_separator, split_rows
from usps_srm.data.readers.layout import LABEL_NAMES, Layout, filled_width, find_layout, is_data

_ADVICE = "Say where the labels are: label_column=first, last or NAME (or --label-column)."


def read_table(
    name: str,
    content: bytes,
    part: Part,
    like: Examples | None,
    label_column: str | None,
    group_column: str | None,
) -> Examples:
    rows: Callable[[], Iterator[Row]]
    if ARFF_START.match(content):
        header, nominal = arff_attributes(name, content)
        nominal = {i: v for i, v in nominal.items() if header[i] != group_column}
        if len(nominal) == 1 and not {*map(str.lower, header)} & {*LABEL_NAMES}:
            label_column = label_column or header[min(nominal)]
        form, separator, rows = "ARFF", ",", partial(arff_rows, name, content)
    else:
        separator = find_separator(text_lines(name, content))
        form = f"a table separated by {SEPARATORS[separator]}"
        rows = lambda: split_rows(name, text_lines(name, content), separator)  # noqa: E731
    count = sum(bool(line.strip(f"{separator} \n")) for line in text_lines(name, content))
    is_narrow = all(len(row.cells) < 10_000 for row in islice(rows(), 20))
    sample = list(islice(rows(), 200 if is_narrow else 20))  # to spare memory
    layout, end = find_layout(name, sample, label_column, group_column), None
    check_size(name, count - layout.first_row, len(layout.pixels))
    if layout.unplaced:
        end = _label_end(_body(name, rows(), layout), layout, part) or (like and like.label_end)
        if not end:
            raise UserError(f"{name}: the labels could be at either end of a row. {_ADVICE}")
        layout = find_layout(name, sample, end, group_column)
    pixels = np.empty((count, len(layout.pixels)), np.float32)
    marks, ids, numbers = [], list[str](), list[int]()
    for number, cells in _body(name, rows(), layout):
        if missing := [cells[column] for column in layout.labels if is_missing(cells[column])]:
            fault = f"the label is missing (the cell holds {missing[0]!r})"
            raise UserError(f"{name}, row {number}: {fault}.")
        pixels[len(numbers)] = _parse(f"{name}, row {number}", cells, layout.pixels)
        marks.append([cells[column] for column in layout.labels])
        ids += (cells[column] if column < len(cells) else "" for column in layout.groups)
        numbers.append(number)
    pixels, labels, warnings = pixels[: len(numbers)], list(chain(*marks)), []
    if len(layout.labels) > 1:
        labels = as_labels(name, np.vectorize(parse_number, [float])(marks))
        if layout.header:
            warnings.append(f"{name}: the one-hot columns are numbered from 0, not named.")
    if labels and labels[-1].strip().lower() in {"total", "grand total"} - {*labels[:-1]}:
        raise UserError(f"{name}, row {numbers[-1]}: a row of totals is not an image. Remove it.")
    where = ", ".join(str(column + 1) for column in layout.labels) or "none"
    form += f", {'with' if layout.header else 'no'} header, images from row {numbers[0]}"
    images = pixels.reshape(-1, layout.side, layout.side)
    found = name, f"{form}, label in column {where}", images, labels, numbers, warnings
    return Examples(*found, columns=layout.columns, label_end=end or None, ids=ids)


def _body(name: str, rows: Iterator[Row], layout: Layout) -> Iterator[Row]:
    needed = max(layout.labels + layout.pixels) + 1
    for number, cells in rows:
        is_comment = cells[0].startswith("#") and not is_data(cells)  # "#" may also be a class
        if number >= layout.first_row and cells != layout.header and not is_comment:
            if (width := filled_width(cells)) > layout.width or len(cells) < needed:
                raise UserError(
                    f"{name}, row {number}: {width} column(s) where other rows have "
                    f"{layout.width}. The row is ragged, truncated or not an image."
                )
            yield Row(number, cells)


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


def _label_end(rows: Iterator[Row], layout: Layout, part: Part) -> str | None:
    """The one end that can be labels. The other is a corner of the image."""
    columns = [layout.unplaced[i] for i in (0, 1, -1, -2, layout.side, -layout.side - 1)]
    values = np.array([[parse_number(row.cells[i]) for i in columns] for row in rows], float).T
    low, paper, high = np.quantile(np.nan_to_num(values[4:]), [0.05, 0.5, 0.95])  # other corners
    grain = min(paper - low, high - paper)

    def as_corner(end: np.ndarray, beside: np.ndarray) -> float:
        """The share of rows in which it is blank, or between blank and the pixel beside it."""
        fits = (np.fmin(paper - grain, beside) <= end) & (end <= np.fmax(paper + grain, beside))
        is_constant = part == "train" and fits.all() and not np.ptp(end)  # a test file: one class
        is_text, is_pixel = np.isnan(end).mean() > 0.5, is_constant or (end % 1 > 0).any()
        return -1 if is_text else 2 if is_pixel else fits.mean()

    lead = as_corner(*values[2:4]) - as_corner(*values[:2])
    count = len(values[0])  # a lone 0 may as well be a blank corner, before a last label 0
    is_numbered = part == "test" and count > 1 and (values[0] == np.arange(count)).all()
    clear = 0.25 + 0.7 / np.sqrt(count)
    return "last" if lead < -clear else "first" if lead > clear or is_numbered else None
