"""The store of fits, `results/.fits/`, which all runs of a project share.

A fit lies at `<key>/<content>`, beside its origin. The key is a digest of what made it, so nothing
here is ever overwritten. Snakemake knows nothing of this folder.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from usps_srm import own_code
from usps_srm.common.digests import content_version
from usps_srm.common.errors import UserError
from usps_srm.common.storage import copy_file
from usps_srm.runs.origins import Origin, all_origins


@dataclass(frozen=True)
class FitStore:
    results: Path

    @property
    def folder(self) -> Path:
        return self.results / ".fits"

    def file(self, origin: Origin) -> Path:
        return self.folder / str(origin.key) / str(origin.content)

    def find(self, key: str, preferred: str | None = None) -> Origin | None:
        """A key has several fits after `--forcerun`, or if a user's code has changed.

        The one with the `preferred` content is taken, else the newest.
        """
        records = sorted((self.folder / key).glob("[!.]*.json"), key=lambda r: -r.stat().st_mtime)
        for record in sorted(records, key=lambda record: record.stem != preferred):
            with suppress(UserError):
                origin = Origin.load(record)
                if self._holds(origin) and not own_code.changes(origin.seen):
                    return origin
        return None

    def keep(self, file: Path, origin: Origin) -> None:
        copy_file(file, self.file(origin))
        origin.save(self.file(origin).with_suffix(".json"))

    def adopt(self) -> None:
        """The runs' fits that it lacks, as when a run's folder came from elsewhere."""
        for file, origin in self._in_runs():
            if origin.key and not self._holds(origin) and content_version(file) == origin.content:
                self.keep(file, origin)

    def unused(self) -> Iterator[Path]:
        """Its files, less those of the fits that some run holds."""
        used = {self.file(origin) for _, origin in self._in_runs()}
        return (
            file for file in sorted(self.folder.glob("*/*")) if file.with_suffix("") not in used
        )

    def _in_runs(self) -> Iterator[tuple[Path, Origin]]:
        for run in sorted(self.results.glob("*")):
            yield from all_origins(run)

    def _holds(self, origin: Origin) -> bool:
        file = self.file(origin)
        return file.with_suffix(".json").exists() and content_version(file) == origin.content
