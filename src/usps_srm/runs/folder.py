"""One run's folder, `results/<name>/`."""

import atexit
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from usps_srm.common.errors import UserError
from usps_srm.common.storage import MEND, copy_file
from usps_srm.protocol.records import Result
from usps_srm.runs.migration import migrate
from usps_srm.runs.origins import check_input, check_origin, inputs_of, place_of
from usps_srm.runs.paths import Paths


@dataclass(frozen=True)
class Run(Paths):
    """Says whether the files that `Paths` names belong together."""

    @classmethod
    def open(cls, folder: Path) -> Self:
        """One that any release wrote. If it is older and read-only, a copy is migrated."""
        try:
            migrate(folder)
        except OSError:
            scratch = tempfile.mkdtemp()
            atexit.register(shutil.rmtree, scratch, ignore_errors=True)
            folder = _writable_copy(folder, Path(scratch, folder.name))
            migrate(folder)
        return cls(folder)

    @classmethod
    def find(cls, place: Path, results: Path) -> Self:
        """By its folder, or by its name in `results`."""
        is_name = not cls(place).summary_file.exists() and (results / place).is_dir()
        return cls.open(results / place if is_name else place)

    @property
    def is_finished(self) -> bool:
        files = self.config_file, self.provenance_file, self.table_file, self.summary_file
        return all(file.exists() for file in files)

    def check(self, *paths: Path) -> None:
        """That these files belong with the rest. The age of the code does not matter."""
        for path in paths:
            check_origin(self.folder, path)

    def sound_result(self, method: str) -> Result:
        self.check(self.result_file(method))
        result = self.result(method)
        if result.data_checksum != self.data().checksum:
            raise UserError(f"{method} was scored on other digits than {self.folder} has. {MEND}")
        return result

    def rows(self) -> list[str]:
        """Those of the table, if there is one, else those that have been scored."""
        if not self.summary_file.exists():
            raise UserError(f"{self.folder} is not a run's folder, such as results/usps.")
        tabled = self._tabled() or sorted(self.folder.glob("methods/*/result.json"))
        return [path.parent.name for path in tabled if path.name == "result.json"]

    def row(self, method: str) -> Result:
        """The result that the table shows."""
        if method not in (rows := self.rows()):
            raise UserError(f"{self.folder} has no row {method!r}. It has: {', '.join(rows)}.")
        result = self.sound_result(method)
        if tabled := self._tabled():
            check_input(self.table_file, self.result_file(method), tabled[self.result_file(method)])
        return result

    def _tabled(self) -> dict[Path, str | None]:
        has_origin = self.table_file.exists() and place_of(self.folder, self.table_file).exists()
        return inputs_of(self.folder, self.table_file) if has_origin else {}

    def fit_of(self, result: Result, seed: int) -> Path:
        return self.method_folder(result.method) / result.seeds[seed].file

    def bases_of(self, fit: Path, seed: int) -> dict[str, Path]:
        """By method: the very fits that this one was built on."""
        return self.fits_of_seed(inputs_of(self.folder, fit), self.trial_in(fit, seed))


def _writable_copy(folder: Path, copy: Path) -> Path:
    for file in filter(Path.is_file, folder.rglob("*")):
        copy_file(file, copy / file.relative_to(folder))
    return copy
