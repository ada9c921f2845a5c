"""Which rows of a table are titles and header, and which columns are label and pixels."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.content import FORMS
from usps_srm.data.examples import is_square, square_side
from usps_srm.data.numerals import is_missing, parse_number
from usps_srm.data.readers.arrays import is_one_hot
from usps_srm.data.readers.cells import Row

LABEL_NAMES = ("label", "labels", "class", "target", "digit", "y")  # in order of precedence
_ROW_NUMBER_NAME = re.compile(r"unnamed: ?\d+(\.\d+)?|index|id|row|rownames?|\.\.\.1|#")

Columns = list[list[str]]
Assignment = tuple[list[int], list[int]]  # the columns of the labels, and of the pixels


@dataclass(frozen=True)
class Layout:
    first_row: int  # the line on which the images start
    header: list[str] | None
    width: int
    labels: list[int]  # none, one, or one for each class
    groups: list[int]  # none or one
    columns: tuple[str, ...]  # the pixels' names, if each has its own
    unplaced: list[int]  # the label's and the pixels' columns, if the label may be at either end
    pixels: list[int]
    side: int


def find_layout(
    name: str, sample: list[Row], label_column: str | None, group_column: str | None
) -> Layout:
    start = next((i for i, row in enumerate(sample) if is_data(row.cells)), len(sample))
    if start < len(sample) and _is_numbered_header(sample[start].cells):
        start += 1
    body = [row for row in sample[start:] if is_data(row.cells)]
    if not body:
        first = " ".join(sample[0].cells) if sample else ""
        raise UserError(f"{name} has no rows of pixels. It starts {first[:80]!r}. {FORMS}")
    width = Counter(filled_width(row.cells) for row in body).most_common(1)[0][0]
    header = _find_header(sample[:start], width)
    names = _column_names(header, width)
    columns = [[row.cells[i] for row in body if i < len(row.cells)] for i in range(len(names))]
    told = (label_column or "").strip().lower()
    wanted = LABEL_NAMES if told in ("", "first", "last") else (told,)
    label_name = next((candidate for candidate in wanted if candidate in names), None)
    if wanted != LABEL_NAMES and not label_name:
        raise UserError(f"{name} has no column named {label_column!r}. Mend label_column.")
    if names.count(label_name or "label") > 1:
        raise UserError(f"{name} has more than one column named {label_name}.")
    grouped = (group_column or "").strip().lower()
    groups = [names.index(grouped)] if grouped and grouped in names else []
    kept = _without_row_numbers(names, columns, groups)
    if label_name:
        labels, pixels = _around_name(names.index(label_name), kept, names, columns)
    else:
        labels, pixels = _by_position(kept, columns, is_last=told == "last")
    advice = "Besides the pixels, a row holds a label, or one-hot ones, and at most a row number. "
    advice += "For features that are not pixels, use the classifiers in usps_srm.estimators."
    ordered = _in_numbered_order(pixels, names)
    own_names = tuple(dict.fromkeys(names[i] for i in ordered))
    return Layout(
        first_row=sample[start - 1].number + 1 if start else 1,
        header=header.cells if header else None,
        width=len(names),
        labels=labels,
        groups=groups,
        columns=own_names if len(own_names) == len(pixels) else (),
        unplaced=labels + pixels if len(labels) == 1 and not (told or label_name) else [],
        pixels=ordered,
        side=square_side(f"{name}, row {body[0].number}", len(pixels), advice),
    )


def is_data(cells: list[str]) -> bool:
    """Mostly numbers, or gaps where numbers should be, as opposed to a title or names."""
    filled = [cell for cell in cells if cell.strip()][:50]
    values = sum(parse_number(cell) is not None or is_missing(cell) for cell in filled)
    return values >= 3 and 2 * values > len(filled)


def filled_width(cells: list[str]) -> int:
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1].strip()), 0)


def _is_numbered_header(cells: list[str]) -> bool:
    """pandas names columns 0, 1, 2, ..., and a label column joined at either end is another 0."""
    numbers = [number for cell in cells if (number := parse_number(cell)) is not None]
    runs = numbers[numbers[:2] == [0, 0] :], numbers[: -1 if numbers[-1:] == [0] else None]
    counts_up = any(run == [*range(first, first + len(run))] for run in runs for first in (0, 1))
    return (counts_up and len(numbers) >= 4) or "label" in (cell.strip().lower() for cell in cells)


def _find_header(above: list[Row], width: int) -> Row | None:
    wide = [row for row in above if 2 * filled_width(row.cells) > width]
    naming = [row for row in wide if "label" in (cell.strip().lower() for cell in row.cells)]
    return (naming or wide)[-1] if wide else None


def _column_names(header: Row | None, width: int) -> list[str]:
    if header is None:
        return [""] * width
    names = [cell.strip().lower() for cell in header.cells[: filled_width(header.cells)]]
    if names[0] == "#" and len(names) == width + 1:  # numpy.savetxt comments its header out
        del names[0]
    names[0] = names[0].removeprefix("# ")
    if len(names) == width - 1 and len(header.cells) < width:
        return ["", *names]  # R's write.table gives the row names no heading
    return names + [""] * (width - len(names))


def _without_row_numbers(names: list[str], columns: Columns, groups: list[int]) -> list[int]:
    kept = [i for i, column in enumerate(columns) if names[i] or any(map(str.strip, column))]
    kept = [i for i in kept if not (_ROW_NUMBER_NAME.fullmatch(names[i]) or i in groups)]
    may_be_labels = is_square(len(kept) - 1) and not _identifies_rows(columns[kept[0]])
    has_spare = kept and not (is_square(len(kept)) or may_be_labels)
    # pandas's index has no heading, and its values repeat after a concat.
    return kept[1:] if has_spare and any(names) and not names[kept[0]] else kept


def _around_name(label: int, kept: list[int], names: list[str], columns: Columns) -> Assignment:
    pixels = [i for i in kept if i != label]
    if not is_square(len(pixels)):  # leave out text such as file names, and other labels
        pixels = [i for i in pixels if {*map(parse_number, columns[i])} - {None}]
        pixels = [i for i in pixels if names[i] not in LABEL_NAMES]
    if is_square(len(pixels) - 1) and _identifies_rows(columns[pixels[0]]):
        del pixels[0]
    return [label], pixels


def _by_position(kept: list[int], columns: Columns, is_last: bool) -> Assignment:
    if is_square(len(kept)):
        return [], kept
    if is_square(len(kept) - 2) and _identifies_rows(columns[kept[0]]):
        kept = kept[1:]
    for count in range(2, 100) if not is_square(len(kept) - 1) else ():
        for labels, pixels in (kept[-count:], kept[:-count]), (kept[:count], kept[count:]):
            if is_square(len(pixels)):
                marks = np.array([*zip(*(columns[i] for i in labels), strict=False)], ndmin=2)
                if marks.size and is_one_hot(np.vectorize(parse_number, [float])(marks)):
                    return labels, pixels
    return (kept[-1:], kept[:-1]) if is_last else (kept[:1], kept[1:])


def _identifies_rows(column: list[str]) -> bool:
    numbers = (parse_number(cell) for cell in column)
    return len(set(column)) == len(column) and all(n is None or n.is_integer() for n in numbers)


def _in_numbered_order(pixels: list[int], names: list[str]) -> list[int]:
    """Tools that sort columns by name put pixel10 before pixel2, and 10x1 before 2x1."""
    own = [names[i] for i in pixels]
    numbers = {i: [int(n) for n in re.findall("[0-9]{1,9}", names[i])] for i in pixels}
    is_one_pattern = len({re.sub("[0-9]+", "0", name) for name in own}) == 1
    # Two numbers may be row and column or the reverse, so a file's own order of them stands.
    is_known = is_one_pattern and (len(numbers[pixels[0]]) == 1 or own == sorted(own))
    return sorted(pixels, key=numbers.__getitem__) if is_known else pixels
