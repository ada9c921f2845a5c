"""Which store is meant. The workflow reads this at every start, so it imports no mlflow."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from filelock import FileLock

from usps_srm.errors import UserError

SQLITE = "sqlite:///"


@dataclass(frozen=True)
class Store:
    uri: str
    results: Path

    @classmethod
    def choose(cls, results: Path, tracking_uri: str | None) -> Self:
        results = results.resolve()
        uri = tracking_uri or os.environ.get("MLFLOW_TRACKING_URI")
        return cls(uri or f"{SQLITE}{results / 'mlflow.db'}", results)

    def check(self) -> None:
        if not (self.is_server or self.database):
            raise UserError(
                f"cannot log to {self.shown}: the tracking URI must be sqlite:///FILE "
                "or the http(s) address of an `mlflow server`."
            )

    @property
    def is_server(self) -> bool:
        return self.uri.startswith(("http://", "https://"))

    @property
    def database(self) -> Path | None:
        if not self.uri.startswith(SQLITE):
            return None
        return Path(self.uri.removeprefix(SQLITE).partition("?")[0]).resolve()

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
