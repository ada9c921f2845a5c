"""Who wrote each digit: from a file of ids, a table's column, or the pictures' names."""

import codecs
import csv
import re
import unicodedata
from decimal import Decimal
from pathlib import Path, PurePosixPath

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.content import read_content, refuse_other_forms, text_lines
from usps_srm.data.examples import Examples
from usps_srm.data.fellows import ids_file
from usps_srm.data.numerals import is_missing, parse_number, plain_spelling

Sources = tuple[str, ...]  # one for both parts, or the training part's and the test part's

_HEADING = re.compile(r"(?i)(writer|author|group|subject|user|person)s?([ _-]?id)?|ids?")


def find_groups(sources: Sources, *parts: Examples) -> list[np.ndarray | None]:
    """(n,) int64 for each part. An id has one number in both, which tells nothing of the id."""
    if not sources:
        return [None] * len(parts)
    if len(sources) > len(parts):
        raise UserError("groups has two entries, but there are no test digits for the second.")
    if len(sources) < len(parts) and ids_file(sources[0]):
        raise UserError(
            f"groups: {sources[0]} can hold the ids of only one part, and there are test digits "
            "too. Give a file for each, as in groups=[train_ids.txt,test_ids.txt]."
        )
    numbers: dict[Decimal | str, int] = {}
    return [
        np.array([numbers.setdefault(_plain(text), len(numbers)) for text in _ids(source, part)])
        for source, part in zip((sources[0], sources[-1]), parts, strict=False)
    ]


def _ids(source: str, examples: Examples) -> list[str]:
    if file := ids_file(source):
        ids = _from_file(file, examples)
    elif examples.is_folder:
        ids = _from_names(source, examples)
    elif not (ids := examples.ids):
        raise UserError(
            f"groups: there is no file {source!r}, and {examples.name} is no table with a column "
            "of that name."
        )
    for index, text in enumerate(ids):
        if is_missing(text):
            raise UserError(f"groups: {source} gives no id for {examples.locate(index)}.")
    return ids


def _from_names(pattern: str, examples: Examples) -> list[str]:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise UserError(f"groups: {pattern} is no file, nor a sound pattern: {error}.") from None
    if not compiled.groups:
        raise UserError(
            f"groups: there is no file {pattern!r}. As a pattern for the pictures' names it needs "
            "brackets around the id, as ^([0-9]+) has for 0012b.png."
        )
    matches = (compiled.search(PurePosixPath(str(place)).name) for place in examples.places)
    return [(match and match[1]) or "" for match in matches]


def _from_file(file: Path, examples: Examples) -> list[str]:
    """One id a line, perhaps under a heading and after a row number, as pandas and R write."""
    name, content = str(file), read_content(file)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # from PowerShell's >
        content = content.decode("utf-16", errors="replace").encode()
    refuse_other_forms(name, content)
    lines = "".join(text_lines(name, content)).rstrip().split("\n")
    lines = [line for line in lines if not line.startswith("# ")]  # numpy.savetxt's heading
    if not any(line.strip() for line in lines[1::2]):  # csv.writer's line ends, on Windows
        lines = lines[::2]
    separator = next((mark for mark in "\t;," if all(mark in line for line in lines[1:])), ",")
    rows = [next(csv.reader([line], delimiter=separator)) or [""] for line in lines]
    if len(rows) > 1 and _is_heading(rows[0], rows[1:], len(examples)):
        del rows[0]
    if len(rows) != len(examples):
        raise UserError(
            f"groups: {name} has {len(rows)} ids, but {examples.name} has {len(examples)} images. "
            "It needs one line for each image, in their order, and no number as a heading."
        )
    firsts = [row[0].strip() for row in rows]
    is_numbered = any(firsts == [str(n + start) for n in range(len(rows))] for start in (0, 1))
    if max(map(len, rows)) > 1 + is_numbered:
        raise UserError(
            f"groups: {name} has several columns. Keep only the ids, in quotes if they hold commas."
        )
    return [row[-1] for row in rows]


def _is_heading(first: list[str], rest: list[list[str]], images: int) -> bool:
    text, ids = first[-1].strip(), {row[-1].strip() for row in rest}
    if len(first) > 1 and not first[0]:  # over the row numbers
        return True
    if text in ids:
        return False
    if parse_number(text) is not None:
        return text == "0" and len(rest) == images  # pandas's, for a column with no name
    are_numbers = all(parse_number(other) is not None for other in ids)
    return len(rest) == images or are_numbers or bool(_HEADING.fullmatch(text))


def _plain(text: str) -> Decimal | str:
    """0012 is 12.0, and Ann is ann: to part one writer's digits would leak, and to join is safe."""
    text = text.strip()
    if re.search(r"[eE][+-]?[0-9]{4}", text) or parse_number(text) is None:  # hex ids look so
        return unicodedata.normalize("NFKC", text).casefold()
    return Decimal(plain_spelling(text))
