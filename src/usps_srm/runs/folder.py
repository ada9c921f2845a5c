"""One run's folder, `results/<name>/`."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from usps_srm.common.errors import UserError
from usps_srm.common.storage import MEND, format_of, read_arrays, reading
from usps_srm.protocol.records import DataSummary, Provenance, Result, Selection, UsedConfig
from usps_srm.protocol.scored import Scored
from usps_srm.runs import format_1
from usps_srm.runs.origins import check_input, check_origin, inputs_of
from usps_srm.runs.paths import Paths


@dataclass(frozen=True)
class Run(Paths):
    """Loads what `Paths` names, and says whether those files belong together."""

    def data(self) -> DataSummary:
        return DataSummary.load(self.summary_file)

    def provenance(self) -> Provenance:
        return Provenance.load(self.provenance_file)

    def config(self) -> UsedConfig:
        with reading(self.config_file):
            try:
                return UsedConfig(**yaml.safe_load(self.config_file.read_text(encoding="utf-8")))
            except yaml.YAMLError as error:
                raise ValueError(error) from error

    def selection(self, method: str) -> Selection:
        return Selection.load(self.selection_file(method))

    def result(self, method: str) -> Result:
        return Result.load(self.result_file(method))

    def scored(self, method: str) -> Scored:
        arrays, record = read_arrays(self.answers_file(method))
        return Scored(self.result(method), record["classes"], **arrays)

    @property
    def is_finished(self) -> bool:
        files = self.config_file, self.provenance_file, self.table_file, self.summary_file
        return all(file.exists() for file in files)

    @property
    def is_format_1(self) -> bool:
        return format_of(self.summary_file) == 1

    def check(self, *paths: Path) -> None:
        """That these files belong with the rest. The age of the code does not matter."""
        for path in () if self.is_format_1 else paths:
            check_origin(self.folder, path)

    def sound_result(self, method: str) -> Result:
        self.check(self.result_file(method))
        result = self.result(method)
        if result.data_checksum != self.data().checksum:
            raise UserError(f"{method} was scored on other digits than {self.folder} has. {MEND}")
        return result

    def rows(self) -> list[str]:
        """Those of the table, if there is a table: older ones stay on disk."""
        if not self.summary_file.exists():
            raise UserError(f"{self.folder} is not a run's folder, such as results/usps.")
        if self.is_format_1:
            return self.config().methods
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
        has_origin = self.table_file.exists() and not self.is_format_1
        return inputs_of(self.folder, self.table_file) if has_origin else {}

    def model_files(self, result: Result, seed: int) -> tuple[Path, Path | None]:
        """The fit of that seed, and the very network under it if it has one."""
        fit, base = self.method_folder(result.method) / result.seeds[seed].file, None
        if self.is_format_1:
            if result.base:
                winner = self.selection(result.base).chosen.key
                base = self.fit_file(result.base, winner, format_1.base_seeds(result, seed))
            format_1.check_fit(result, result.seeds[seed], fit, base)
        elif result.base:
            base = self._fits_under(fit, seed)[result.base]
        self.check(fit, *filter(None, [base]))
        return fit, base

    def member_files(self, committee: Path, seed: int) -> dict[str, tuple[Path, Path | None]]:
        """`model_files` for each member of a committee's fit, be it a row of the table or not."""
        files = {}
        for member, fit in self._fits_under(committee, seed).items():
            self.check(fit)
            base = next(iter(self._fits_under(fit, seed).values()), None)
            self.check(*filter(None, [base]))
            files[member] = fit, base
        return files

    def _fits_under(self, fit: Path, seed: int) -> dict[str, Path]:
        return self.fits_of_seed(inputs_of(self.folder, fit), self.trial_in(fit, seed))
