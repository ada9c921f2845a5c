"""Which store is meant. The workflow reads this at every start, so it imports no mlflow."""

import os
import platform
import re
import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from usps_srm.common.digests import content_version
from usps_srm.common.errors import UserError
from usps_srm.common.storage import read_record, write_record

SQLITE = "sqlite:///"


@dataclass(frozen=True)
class Store:
    uri: str
    results: Path
    upload_data: bool = False  # whether it is a server that may have a user's images

    @classmethod
    def choose(cls, results: Path, tracking_uri: str | None, upload_data: bool = False) -> Self:
        # In a URI, ? and % have a meaning and SQLAlchemy has no sure escape. A relative path
        # leaves out the folders that hold them.
        folder = results if set("?%") & set(str(results.resolve())) else results.resolve()
        uri = tracking_uri or os.getenv("MLFLOW_TRACKING_URI") or f"{SQLITE}{folder / 'mlflow.db'}"
        return cls(uri, results.resolve(), upload_data and not uri.startswith(SQLITE))

    def check(self) -> None:
        if not (self.is_server or self.database):
            raise UserError(
                f"cannot log to {self.shown}: the tracking URI must be sqlite:///FILE "
                "or the http(s) address of an `mlflow server`."
            )
        if self.database and "/" in self.uri.partition("?")[2]:
            raise UserError(
                f"cannot log to {self.shown}: a ? ends the path in a URI. "
                "Give the path from the working folder, as in sqlite:///results/mlflow.db."
            )

    @property
    def is_server(self) -> bool:
        return self.uri.startswith(("http://", "https://"))

    @property
    def file(self) -> Path:
        """The database, as the URI spells it."""
        return Path(self.uri.removeprefix(SQLITE).partition("?")[0])

    @property
    def database(self) -> Path | None:
        return self.file.resolve() if self.uri.startswith(SQLITE) else None

    @property
    def artifacts(self) -> Path | None:
        """Beside the database, so that the two move together. A server has its own place."""
        return self.database and self.database.with_name("mlartifacts")

    @property
    def is_shared(self) -> bool:
        """Else it moves, and is copied, with the project."""
        return not (self.database and self.database.is_relative_to(self.results.parent))

    @cached_property
    def project(self) -> str:
        """Tells our experiments from other projects'. Read it under the lock."""
        return project_mark(self.results) if self.is_shared else "local"

    @cached_property
    def lock(self) -> FileLock:
        """Held by the one writer. The system frees it if that process is killed."""
        return FileLock(f"{self.database or self.results / 'mlflow.db'}.lock")

    @property
    def shown(self) -> str:
        return without_passwords(self.uri)

    @property
    def identity(self) -> str:
        """The same after the project has moved or a password has changed."""
        place = self.shown.replace(f"{SQLITE}{self.results}/", f"{SQLITE}results/")
        return place + " with images" * self.upload_data


def project_mark(results: Path) -> str:
    """A project keeps it as it moves, and a copy gets another.

    A move keeps the folder's inode. One to another disk does not, and so passes for a copy.
    """
    file = results / ".project.json"
    here = {"host": platform.node(), "file": str(file), "inode": results.stat().st_ino}
    then: dict[str, Any] = read_record(file) if file.exists() else dict.fromkeys(here)
    has_stayed = (then["host"], then["file"]) == (here["host"], here["file"])
    has_moved = then["inode"] == here["inode"] and not _is_twin(Path(then["file"]), file)
    record = here | {"mark": then["mark"] if has_stayed or has_moved else secrets.token_hex(4)}
    if record != then:
        write_record(file, record)
    return str(record["mark"])


def _is_twin(other: Path, file: Path) -> bool:
    """Whether a copy has taken the place that the project left."""
    return content_version(other) == content_version(file) and not other.samefile(file)


def without_passwords(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
