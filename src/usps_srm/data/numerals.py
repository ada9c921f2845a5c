"""Numbers as people and spreadsheets spell them."""

import re
import unicodedata

_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?|[+-]?[0-9]+\.")
# What R, pandas, databases and spreadsheets write in place of a value.
_MISSING = re.compile(r"|NA|<NA>|NULL|#?(?i:n/a)|NaN|nan|-?([Ii]nf|Infinity)|#[A-Z/0]+[!?]")


def plain_spelling(text: str) -> str:
    """Replace decimal commas, wide digits and typographic minus signs with what `float` reads."""
    return unicodedata.normalize("NFKC", text).replace(",", ".").replace("\N{MINUS SIGN}", "-")


def parse_number(text: str) -> float | None:
    text = text.strip()
    is_number = not text.endswith(",") and _NUMBER.fullmatch(plain_spelling(text))
    return float(plain_spelling(text)) if is_number else None


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text.strip()))
