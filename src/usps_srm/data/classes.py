"""From labels as written to an ordered set of classes."""

import textwrap
import unicodedata
from collections import Counter

import numpy as np

from usps_srm.common.errors import UserError
from usps_srm.data.examples import Examples
from usps_srm.data.limits import MAX_CLASSES, check_limit
from usps_srm.data.numerals import parse_number

_LARGEST_EXACT = 1e15  # beyond this, distinct labels could round to one float


def find_classes(train: Examples) -> tuple[str, ...]:
    """In numeric order if every label is a number, else in the order of their text."""
    written = set(train.labels)
    numeric = _all_numbers(written)
    names = {_class_name(label, numeric) for label in written}
    classes = tuple(sorted(names, key=float) if numeric else sorted(names))
    if len(classes) < 2 or len(classes) == len(train) > 20:
        fault = "only one class" if len(classes) < 2 else "a different label in every row"
        advice = "Give each class a subfolder." if train.is_folder else "Is label_column right?"
        raise UserError(f"{train.name} has {fault}: {_spell(classes)}. {advice}")
    check_limit(train.name, len(classes), MAX_CLASSES, "classes")
    return classes


def class_positions(examples: Examples, classes: tuple[str, ...]) -> np.ndarray:
    """(n,) int64: where each label stands in `classes`."""
    numeric = _all_numbers(set(classes))
    positions = {name: position for position, name in enumerate(classes)}
    names = {label: _class_name(label, numeric) for label in set(examples.labels)}
    for index, label in enumerate(examples.labels):
        if names[label] not in positions:
            raise UserError(
                f"{examples.locate(index)}: the class {names[label]!r} is not among the training "
                f"classes ({_spell(classes)}).{_shift_advice(set(names.values()), classes)}"
            )
    return np.array([positions[names[label]] for label in examples.labels], np.int64)


def check_classes(train: Examples, labels: np.ndarray, classes: tuple[str, ...]) -> list[str]:
    """Warn of classes that look like typing slips. They may be meant, as "a" and "A" are."""
    counts = np.bincount(labels)
    look_alikes = Counter(map(_letters, classes))
    is_alike = [
        _as_number(name) is None and _letters(name) != "" and look_alikes[_letters(name)] > 1
        for name in classes
    ]
    doubts = {
        "differs from another only in case or punctuation": np.flatnonzero(is_alike),
        "has only one example": np.flatnonzero(counts == 1),
    }
    rarest = {doubt: found[counts[found].argmin()] for doubt, found in doubts.items() if found.size}
    return [
        f"{train.locate(int((labels == c).argmax()))}: the class {classes[c]!r} {doubt}. A slip?"
        for doubt, c in rarest.items()
    ]


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def _all_numbers(labels: set[str]) -> bool:
    return all(_as_number(label) is not None for label in labels)


def _as_number(label: str) -> float | None:
    number = parse_number(label)
    return number if number is not None and abs(number) < _LARGEST_EXACT else None


def _class_name(label: str, numeric: bool) -> str:
    number = _as_number(label) if numeric else None
    if number is None:
        return unicodedata.normalize("NFC", label.strip())  # macOS decomposes accents in names
    return str(int(number)) if number.is_integer() else repr(number)


def _spell(classes: tuple[str, ...]) -> str:
    return textwrap.shorten(", ".join(map(repr, classes)), 100, placeholder=" ...")


def _shift_advice(names: set[str], classes: tuple[str, ...]) -> str:
    shifts = (1, -1) if _all_numbers({*names, *classes}) else ()
    fits = any({float(name) + step for name in names} == {*map(float, classes)} for step in shifts)
    return " The labels look shifted by one: LIBSVM's USPS has 1-10 for 0-9." if fits else ""
