"""One image a row: ESL's text, and CSV or TSV as pandas, R and spreadsheets save them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter

import numpy as np

from usps_srm.data.examples import Examples
from usps_srm.data.limits import MAX_IMAGES, MAX_PIXELS, check_size
from usps_srm.data.numerals import is_missing, plain_spelling
from usps_srm.data.readers.cells import SEPARATORS, Row, find_separator, split_rows
from usps_srm.data.readers.content import count_line_ends, text_lines
from usps_srm.data.readers.layout import Layout, filled_width, find_layout, is_data
from usps_srm.errors import UserError

_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 2_000_000


def read_table(name: str, content: bytes, label_column: str | None) -> Examples:
    separator = find_separator(text_lines(name, content))
    rows = split_rows(name, text_lines(name, content), separator)
    sample = _take_sample(rows)
    layout = find_layout(name, sample, label_column)
    line_count = count_line_ends(content) + 1
    if line_count > MAX_IMAGES or line_count * len(layout.pixels) > MAX_PIXELS:
        # Counting refuses an oversized table before the slow work of parsing it.
        filled = sum(bool(line.strip(f"{separator} \n")) for line in text_lines(name, content))
        check_size(name, filled - layout.first_row, len(layout.pixels))
    pick_pixels = itemgetter(*layout.pixels)
    capacity = min(line_count, MAX_PIXELS // len(layout.pixels))
    pixels = np.empty((capacity, len(layout.pixels)), np.float32)
    labels: list[str] = []
    numbers = []
    with np.errstate(over="ignore"):  # an overflow is refused later, as a non-finite pixel
        for number, cells in chain(sample, rows):
            if number < layout.first_row or cells == layout.header or _is_comment(cells):
                continue
            where = f"{name}, row {number}"
            check_size(name, len(numbers) + 1, len(layout.pixels))
            _check_row(where, cells, layout)
            pixels[len(numbers)] = _parse_pixels(where, pick_pixels(cells), layout.pixels)
            labels += [] if layout.label is None else [cells[layout.label]]
            numbers.append(number)
    pixels = pixels[: len(numbers)]
    if (
        labels
        and labels[-1].strip().lower() in ("total", "grand total")
        and labels[-1] not in labels[:-1]
    ):
        raise UserError(f"{name}, row {numbers[-1]}: a row of totals is not an image. Remove it.")
    form = (
        f"a table separated by {SEPARATORS[separator]}, {'with' if layout.header else 'no'} "
        f"header, images from row {numbers[0]}, "
        + ("no labels" if layout.label is None else f"label in column {layout.label + 1}")
    )
    if not layout.label_is_named:
        _check_label_column(name, labels, pixels[:, -1])
    return Examples(name, form, pixels.reshape(-1, layout.side, layout.side), labels, numbers)


def _take_sample(rows: Iterator[Row]) -> list[Row]:
    sample, cells = [], 0
    for row in rows:
        sample.append(row)
        cells += len(row.cells)
        if len(sample) == _SAMPLE_ROWS or (cells > _SAMPLE_CELLS and len(sample) > 2):
            break
    return sample


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not is_data(cells)  # "#" may also be a class


def _check_row(where: str, cells: list[str], layout: Layout) -> None:
    width = filled_width(cells)
    if width > layout.width or len(cells) < layout.needed_width:
        raise UserError(
            f"{where}: {width} column(s) where other rows have {layout.width}. "
            "The row is ragged, truncated or not an image."
        )
    if layout.label is not None and is_missing(cells[layout.label]):
        raise UserError(f"{where}: the label is missing (the cell holds {cells[layout.label]!r}).")


def _parse_pixels(where: str, cells: Sequence[str], columns: list[int]) -> np.ndarray:
    try:
        return np.array(cells, np.float64)
    except ValueError:
        pass  # rarer spellings, and faults, take the slower way
    values = []
    for column, cell in zip(columns, cells, strict=True):
        try:
            values.append(float(plain_spelling(cell)))
        except ValueError:
            fault = "missing" if is_missing(cell) else f"{cell[:40]!r}, not a number"
            raise UserError(f"{where}: the pixel in column {column + 1} is {fault}.") from None
    return np.array(values)


def _check_label_column(name: str, labels: list[str], last_column: np.ndarray) -> None:
    """A corner pixel is nearly constant and a label is not, which shows if they changed places."""
    _, counts = np.unique(last_column, return_counts=True)
    first_is_constant = Counter(labels).most_common(1)[0][1] > 0.8 * len(labels)
    last_is_balanced = counts.max() < 0.6 * len(labels) and counts.min() > 1
    advice = "Put the label first, or add a header that names its column label."
    if first_is_constant and last_is_balanced:
        raise UserError(f"{name}: the last column looks like the label, not the first. {advice}")
    if len(set(labels)) == len(labels) > 20:
        raise UserError(f"{name}: every row has a different label, like a row number. {advice}")
