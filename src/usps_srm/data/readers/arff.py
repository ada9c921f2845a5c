"""ARFF, dense or sparse, as a table. SciPy's reader takes neither sparse rows nor text."""

import re
from collections.abc import Iterator

from usps_srm.common.errors import UserError
from usps_srm.data.content import text_lines
from usps_srm.data.readers.cells import Row

ARFF_START = re.compile(rb"(?i)(\xef\xbb\xbf)?(\s|%[^\r\n]*[\r\n])*+@relation\s")
_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|\{|[^\s,{}%]+""")


def arff_attributes(name: str, content: bytes) -> tuple[list[str], dict[int, str]]:
    """The columns' names, and the first value of each nominal column."""
    names, nominal = list[str](), dict[int, str]()
    for _, (keyword, *words) in _tokens(name, content):
        if keyword.lower() == "@data":
            return names, nominal
        if keyword.lower() == "@attribute" and words:
            if len(words) > 2 and words[1] == "{":
                nominal[len(names)] = words[2]
            names.append(words[0])
    raise UserError(f"{name} is not sound ARFF. It has no @data line.")


def arff_rows(name: str, content: bytes) -> Iterator[Row]:
    names, nominal = arff_attributes(name, content)
    left_out = {str(column): nominal.get(column, "0") for column in range(len(names))}
    yield Row(0, names)
    for number, cells in _tokens(name, content):
        if cells[0] == "{" and len(cells) % 2:  # sparse: an index and its value, in turn
            cells = list((left_out | dict(zip(cells[1::2], cells[2::2], strict=True))).values())
        if len(cells) == len(names) and not cells[0].lower().startswith("@attribute"):
            yield Row(number, ["NA" if cell == "?" else cell for cell in cells])
        elif not cells[0].startswith("@"):
            raise UserError(f"{name} is not sound ARFF: line {number} lacks {len(names)} values.")


def _tokens(name: str, content: bytes) -> Iterator[Row]:
    for number, line in enumerate(text_lines(name, content), start=1):
        words = [word for word in _TOKEN.findall(line) if word[0] != "%"]
        if words:
            cells = [re.sub(r"\\(.)", r"\1", w[1:-1]) if w[0] in "'\"" else w for w in words]
            yield Row(number, cells)
