"""Which rows of a table are titles and header, and which columns are label and pixels."""

import re
from collections import Counter
from dataclasses import dataclass

from usps_srm.data.examples import is_square, square_side
from usps_srm.data.numerals import is_missing, parse_number
from usps_srm.data.readers.cells import Row
from usps_srm.errors import UserError

_LABEL_NAMES = ("label", "labels", "class", "target", "digit", "y")  # in order of precedence
_ROW_NUMBER_NAME = re.compile(r"unnamed: ?\d+(\.\d+)?|index|id|row|rownames?|\.\.\.1|#")
_NUMBERED_NAME = re.compile(r"(\D*)([0-9]{1,9})")


@dataclass(frozen=True)
class Layout:
    first_row: int  # the line on which the images start
    header: list[str] | None
    width: int
    needed_width: int  # up to the last column that is read
    label: int | None
    label_is_named: bool
    pixels: list[int]
    side: int


def find_layout(name: str, sample: list[Row], label_column: str | None) -> Layout:
    start = next((i for i, row in enumerate(sample) if is_data(row.cells)), len(sample))
    if start < len(sample) and _is_numbered_header(sample[start].cells):
        start += 1
    body = [row for row in sample[start:] if is_data(row.cells)]
    if not body:
        seen = (
            f" Row {sample[-1].number} starts {[c[:20] for c in sample[-1].cells[:4]]}."
            if sample
            else ""
        )
        raise UserError(f"{name} has no rows of pixels: a label and then plain numbers.{seen}")
    width = Counter(filled_width(row.cells) for row in body).most_common(1)[0][0]
    header = _find_header(sample[:start], width)
    names = _column_names(header, width)
    width = len(names)
    columns = [[row.cells[i] for row in body if i < len(row.cells)] for i in range(width)]
    label, pixels = _assign_columns(name, names, columns, label_column)
    advice = "Besides the pixels, a row holds a label and at most a row number."
    return Layout(
        first_row=sample[start - 1].number + 1 if start else 1,
        header=header.cells if header else None,
        width=width,
        needed_width=max([label or 0, *pixels]) + 1,
        label=label,
        label_is_named=label is None or bool(label_column) or names[label] in _LABEL_NAMES,
        pixels=_in_numbered_order(pixels, names),
        side=square_side(f"{name}, row {body[0].number}", len(pixels), advice),
    )


def is_data(cells: list[str]) -> bool:
    """Mostly numbers, or gaps where numbers should be, as opposed to a title or names."""
    filled = [cell for cell in cells if cell.strip()][:50]
    values = sum(parse_number(cell) is not None or is_missing(cell) for cell in filled)
    return values >= 3 and 2 * values > len(filled)


def filled_width(cells: list[str]) -> int:
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def _is_numbered_header(cells: list[str]) -> bool:
    """pandas names columns 0, 1, 2, ..., and starts again from 0 after a joined label column."""
    numbers = [number for cell in cells if (number := parse_number(cell)) is not None]
    runs = (numbers, numbers[1:]) if numbers[:2] == [0, 0] else (numbers,)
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


def _assign_columns(
    name: str, names: list[str], columns: list[list[str]], label_column: str | None
) -> tuple[int | None, list[int]]:
    """The label's column and the pixels' columns."""
    kept = [
        i
        for i, column in enumerate(columns)
        if (names[i] or any(map(str.strip, column))) and not _ROW_NUMBER_NAME.fullmatch(names[i])
    ]
    if not kept:
        raise UserError(f"{name} has no columns of pixels.")
    if names[kept[0]] == "" and any(names) and is_square(len(kept) - 2):
        del kept[0]  # pandas's index, whose values repeat after a concat
    wanted = (label_column or "").strip().lower()
    by_name = wanted not in ("", "first", "last")
    if by_name and wanted not in names:
        raise UserError(f"{name} has no column named {label_column!r}. Mend label_column.")
    label_name = wanted if by_name else next((n for n in _LABEL_NAMES if n in names), None)
    if label_name is None:
        if is_square(len(kept)):
            return None, kept
        if is_square(len(kept) - 2) and _identifies_rows(columns[kept[0]]):
            del kept[0]
        return (kept[-1], kept[:-1]) if wanted == "last" else (kept[0], kept[1:])
    if names.count(label_name) > 1:
        raise UserError(f"{name} has more than one column named {label_name}.")
    label = names.index(label_name)
    pixels = [i for i in kept if i != label]
    if not is_square(len(pixels)):
        pixels = [i for i in pixels if not _is_remark(columns[i])]
    if is_square(len(pixels) - 1) and _identifies_rows(columns[pixels[0]]):
        del pixels[0]
    return label, pixels


def _identifies_rows(column: list[str]) -> bool:
    numbers = (parse_number(cell) for cell in column)
    return len(set(column)) == len(column) and all(n is None or n.is_integer() for n in numbers)


def _is_remark(column: list[str]) -> bool:
    """A column with no number in it, such as file names."""
    return all(parse_number(cell) is None for cell in column)


def _in_numbered_order(pixels: list[int], names: list[str]) -> list[int]:
    """Tools that sort columns by name put pixel10 before pixel2."""
    matches = {i: match for i in pixels if (match := _NUMBERED_NAME.fullmatch(names[i]))}
    if len(matches) < len(pixels) or len({match[1] for match in matches.values()}) > 1:
        return pixels
    return sorted(pixels, key=lambda i: int(matches[i][2]))
