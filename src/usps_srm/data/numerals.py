"""Numbers as people and spreadsheets spell them."""

import re

_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?|[+-]?[0-9]+\.")
_MISSING = frozenset({"", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL"})


def plain_spelling(text: str) -> str:
    """Replace decimal commas and typographic minus signs with what `float` reads."""
    return text.replace(",", ".").replace("\N{MINUS SIGN}", "-")


def parse_number(text: str) -> float | None:
    text = text.strip()
    is_number = not text.endswith(",") and _NUMBER.fullmatch(plain_spelling(text))
    return float(plain_spelling(text)) if is_number else None


def is_missing(text: str) -> bool:
    return text.strip() in _MISSING
