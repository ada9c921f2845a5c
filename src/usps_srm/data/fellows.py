"""The other files of a data set, found by name alone, so that planning can ask cheaply."""

import difflib
import os
import re
from pathlib import Path

_LABELS = re.compile(r"labels?|lbls?|targets?|idx1|(?<![a-z])y(?![a-z])")
_OTHER = re.compile(r"images?|imgs?|data|idx\d?|(?<![a-z])x(?![a-z])|ubyte|gz|bz2|xz|zip|[\W_]")


def idx_fellows(path: Path) -> list[Path]:
    """The files whose names pair with this one's, as images with labels. The likest is first."""

    def parts(name: str) -> tuple[str, bool]:
        rest, label_words = _LABELS.subn("", name.lower())
        return _OTHER.sub("", rest), label_words > 0

    stem, is_labels = parts(path.name)
    names = [f.name for f in path.parent.glob("*") if parts(f.name) == (stem, not is_labels)]
    ranked = difflib.get_close_matches(path.name, names, n=9, cutoff=0)
    return [file for file in map(path.with_name, ranked) if file.is_file()]


def ids_file(source: str) -> Path | None:
    """The file that an entry of `groups` names, if it names one."""
    path = os.path.expanduser(source)  # noqa: PTH111 (Path raises on ~name)
    return Path(path) if os.path.isfile(path) else None  # noqa: PTH113 (and on a long pattern)
