"""What each file of a run was made from: settings, code, data and other files, all by content.

The job that writes `X` also writes `made_from/X.json`. A run redoes a job unless that record is
what the job would write today. A reader asks less: only that the files belong together.
"""

import json
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from usps_srm.common.digests import content_version
from usps_srm.common.errors import UserError
from usps_srm.common.storage import MEND
from usps_srm.protocol.provenance import TRAINING_LIBRARIES
from usps_srm.protocol.records import Record
from usps_srm.runs.code import code_version, own_version

MADE_FROM = "made_from"

Files = Mapping[str, Path | list[Path]]  # by the name of the argument that takes them


class Origin(Record):
    settings: dict[str, Any]
    inputs: dict[str, str | None]  # files of the run, by their paths in it
    outside: list[str | None]  # other files, such as a user's digits
    code: str
    own_code: str | None
    libraries: dict[str, str]
    content: str | None = None  # of the file itself


class Job(BaseModel, ser_json_inf_nan="constants"):
    """A call of `function`, and all that its outputs depend on."""

    folder: Path  # the run's
    function: str  # module:name
    inputs: Files
    outputs: Files
    settings: dict[str, Any]
    aside: dict[str, Any]  # arguments that change no result
    code: list[str]  # as `code_version` takes them
    own: str
    outside: list[Path]

    def origin(self) -> Origin:
        inputs = _flat(self.inputs)
        return Origin(
            settings=self.settings,
            inputs={p.relative_to(self.folder).as_posix(): content_version(p) for p in inputs},
            outside=[content_version(path) for path in self.outside],
            **_code(tuple(self.code), self.own),
        )

    def record(self, origin: Origin) -> None:
        for path in _flat(self.outputs):
            _with_content(origin, path).save(_place(self.folder, path))

    def is_current(self) -> bool:
        try:
            stored = {path: origin_of(self.folder, path) for path in _flat(self.outputs)}
        except UserError:
            return False
        origin = self.origin()
        return all(_is_same(old, _with_content(origin, path)) for path, old in stored.items())


def origin_of(folder: Path, path: Path) -> Origin:
    if not _place(folder, path).exists():
        raise UserError(f"nothing says what {path} was made from: its run did not finish. {MEND}")
    return Origin.load(_place(folder, path))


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
            if source not in seen and _place(folder, source).exists():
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


@cache
def _code(names: tuple[str, ...], own: str) -> dict[str, Any]:
    return {
        "code": code_version(names, own),
        "own_code": own_version(own) if own else None,
        "libraries": _libraries(),
    }


@cache
def _libraries() -> dict[str, str]:
    return {name: version(name).partition("+")[0] for name in TRAINING_LIBRARIES}


def _is_same(first: Origin, second: Origin) -> bool:
    """As text, since to `==` 1, 1.0 and True are one setting, and order counts for nothing."""
    return json.dumps(first.model_dump()) == json.dumps(second.model_dump())


def _with_content(origin: Origin, path: Path) -> Origin:
    return origin.model_copy(update={"content": content_version(path)})


def _place(folder: Path, path: Path) -> Path:
    return folder / MADE_FROM / f"{path.relative_to(folder)}.json"


def _flat(files: Files) -> list[Path]:
    return [
        path for some in files.values() for path in (some if isinstance(some, list) else [some])
    ]
