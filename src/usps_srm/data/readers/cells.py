"""Lines of text split into cells, by whichever separator the numbers in them follow."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from usps_srm.common.errors import UserError
from usps_srm.data.numerals import parse_number

# In order of precedence: a comma may be decimal, and a space may pad any other separator.
SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "bars", ",": "commas", " ": "spaces"}


class Row(NamedTuple):
    number: int  # its line in the file, from 1
    cells: list[str]


def find_separator(lines: Iterable[str]) -> str:
    sample = list(islice((line[:1000] for line in lines if line.strip()), 60))
    scores = {separator: _count_numbers(sample, separator) for separator in SEPARATORS}
    return next(separator for separator in scores if 2 * scores[separator] >= max(scores.values()))


def split_rows(name: str, lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Every row that is not empty."""
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Row(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{name}, row {number}: {error}. Is a quote left open?") from error


def _count_numbers(lines: list[str], separator: str) -> int:
    rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines)
    return sum(parse_number(cell) is not None for cells in rows for cell in cells)
