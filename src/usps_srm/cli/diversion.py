"""Sends all that Snakemake and its jobs print to a log, and keeps the screen for our own lines."""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import IO, Self, TextIO


class Diversion:
    """By file descriptor, so that it holds for child processes too."""

    def __enter__(self) -> Self:
        self.out, self.err = _duplicate(sys.stdout), _duplicate(sys.stderr)
        self._held = tempfile.TemporaryFile()
        _point(self._held, self._held)
        return self

    def keep_in(self, log: Path) -> None:
        """Once jobs are to start: a run that is refused or has nothing to do replaces no log."""
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("wb") as file:
            _point(file, file)
            self._held.seek(0)
            shutil.copyfileobj(self._held, file)

    def __exit__(self, *error: object) -> None:
        _point(self.out, self.err)
        for file in (self.out, self.err, self._held):
            file.close()


def _duplicate(stream: TextIO) -> TextIO:
    copy = os.dup(stream.fileno())
    return os.fdopen(copy, "w", buffering=1, encoding=stream.encoding, errors="backslashreplace")


def _point(out: IO, err: IO) -> None:
    for stream, target in ((sys.stdout, out), (sys.stderr, err)):
        stream.flush()
        os.dup2(target.fileno(), stream.fileno())
