"""What each file of a run was made from: settings, code, data and other files, all by content.

The job that writes `X` also writes `made_from/X.json`. A run redoes a job unless that record is
what the job would write today. A reader asks less: only that the files belong together.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import Field

from usps_srm.common.digests import content_version, digest
from usps_srm.common.errors import UserError
from usps_srm.common.storage import MEND
from usps_srm.protocol.records import Record

MADE_FROM = "made_from"

Files = Mapping[str, Path | list[Path]]  # by the name of the argument that takes them


class Recipe(Record):
    """All that is known of a job before it runs."""

    function: str
    settings: dict[str, Any] = Field(default_factory=dict)
    inputs: dict[str, str | None] = Field(default_factory=dict)  # by their paths in the run
    outside: list[str | None] = Field(default_factory=list)  # other files, such as a user's digits
    code: str = ""
    libraries: dict[str, str] = Field(default_factory=dict)

    @property
    def name(self) -> str:
        """From its text, since to `==` 1, 1.0 and True are one setting."""
        return digest(json.dumps(self.model_dump(include=set(Recipe.model_fields))).encode())


class Origin(Recipe):
    content: str | None  # of the file itself
    seen: dict[str, str | None] = Field(default_factory=dict)  # what a user's code read
    key: str | None = None  # under which the store of fits keeps it


def place_of(folder: Path, path: Path) -> Path:
    return folder / MADE_FROM / f"{path.relative_to(folder)}.json"


def all_origins(folder: Path) -> Iterator[tuple[Path, Origin]]:
    """Of each file that has a readable record."""
    for place in sorted((folder / MADE_FROM).rglob("[!.]*.json")):
        with suppress(UserError):
            yield folder / place.relative_to(folder / MADE_FROM).with_suffix(""), Origin.load(place)


def origin_of(folder: Path, path: Path) -> Origin:
    if not place_of(folder, path).exists():
        raise UserError(f"nothing says what {path} was made from: its run did not finish. {MEND}")
    return Origin.load(place_of(folder, path))


def check_origin(folder: Path, path: Path) -> None:
    """That it is as its job left it, and so is all that it was made from and that is still here."""
    if not path.exists():
        raise UserError(f"{path} is missing. {MEND}")
    if origin_of(folder, path).content != content_version(path):
        raise UserError(f"{path} has changed since it was made. {MEND}")
    waiting, seen = [path], {path}
    while waiting:
        made = waiting.pop()
        for source, expected in inputs_of(folder, made).items():
            check_input(made, source, expected)
            if source not in seen and place_of(folder, source).exists():
                seen.add(source)
                waiting.append(source)


def inputs_of(folder: Path, path: Path) -> dict[Path, str | None]:
    return {folder / name: content for name, content in origin_of(folder, path).inputs.items()}


def check_input(made: Path, source: Path, expected: str | None) -> None:
    if content_version(source) not in (expected, None):
        raise UserError(
            f"{made} was made from another {source} than is there now: a run was stopped "
            f"halfway, or the file was changed. {MEND}"
        )
