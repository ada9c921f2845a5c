"""Which store is meant. The workflow reads this at every start, so it imports no mlflow."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from filelock import FileLock

from usps_srm.common.errors import UserError

SQLITE = "sqlite:///"


@dataclass(frozen=True)
class Store:
    uri: str
    results: Path

    @classmethod
    def choose(cls, results: Path, tracking_uri: str | None) -> Self:
        uri = tracking_uri or os.environ.get("MLFLOW_TRACKING_URI")
        # In a URI, ? and % have a meaning and SQLAlchemy has no sure escape. A relative path
        # leaves out the folders that hold them.
        folder = results if set("?%") & set(str(results.resolve())) else results.resolve()
        return cls(uri or f"{SQLITE}{folder / 'mlflow.db'}", results.resolve())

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
        return self.shown.replace(f"{SQLITE}{self.results}/", f"{SQLITE}results/")


def without_passwords(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
