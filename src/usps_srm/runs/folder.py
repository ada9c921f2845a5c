"""One run's folder, `results/<name>/`."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from usps_srm.errors import UserError
from usps_srm.runs import format_1
from usps_srm.runs.origins import MADE_FROM, check_origin, inputs_of
from usps_srm.runs.paths import Paths
from usps_srm.runs.records import DataSummary, Provenance, Result, Selection, UsedConfig
from usps_srm.runs.scored import Scored
from usps_srm.storage import MEND, format_of, read_arrays, reading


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
        return not (self.folder / MADE_FROM).exists() and format_of(self.summary_file) == 1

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

    def model_files(self, result: Result, seed: int) -> tuple[Path, Path | None]:
        """The fit of that seed, and the very network under it if it has one."""
        fit, base = self.method_folder(result.method) / result.seeds[seed].file, None
        if self.is_format_1:
            if result.base:
                winner = self.selection(result.base).chosen.key
                base = self.fit_file(result.base, winner, format_1.base_seeds(result, seed))
            format_1.check_fit(result, result.seeds[seed], fit, base)
        elif result.base:
            number = self.trial_in(fit, seed)
            inputs = inputs_of(self.folder, fit)
            networks = [p for p in inputs if p.is_relative_to(self.method_folder(result.base))]
            base = next(path for path in networks if number in self.seeds_in(path))
        self.check(fit, *filter(None, [base]))
        return fit, base
