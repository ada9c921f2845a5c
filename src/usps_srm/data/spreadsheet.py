"""Users' labels and names as CSV cells that a spreadsheet shows and does not run."""

import re

_FORMULA_STARTS = ("=", "+", "-", "@")
_PLAIN_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def as_text(value: str) -> str:
    """Put an apostrophe before a would-be formula. Quoting is left to the CSV writer."""
    is_formula = value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula and not _PLAIN_NUMBER.fullmatch(value) else value
