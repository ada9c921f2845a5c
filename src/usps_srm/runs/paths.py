"""Where everything lies in a run's folder, and how its records are read."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import yaml

from usps_srm.common.storage import read_arrays, reading
from usps_srm.protocol.records import DataSummary, Provenance, Result, Selection, UsedConfig
from usps_srm.protocol.scored import Scored

METHOD_FIGURES = ("error_table", "learning_curves", "confusion")  # those that every run has


def _at(name: str) -> Path:
    return property(lambda self: self.folder / name)  # type: ignore[return-value]


@dataclass(frozen=True)
class Paths:
    folder: Path

    data_folder = _at("data")
    train_file = _at("data/train.npz")
    folds_file = _at("data/folds.npz")
    test_images_file = _at("data/test_images.npz")
    test_labels_file = _at("data/test_labels.npz")
    summary_file = _at("data/summary.json")
    table_file = _at("error_table.csv")
    markdown_file = _at("error_table.md")
    predictions_file = _at("predictions.csv")
    config_file = _at("config.yaml")
    provenance_file = _at("provenance.json")
    report_file = _at("report.html")
    findings_file = _at("findings.md")
    log_folder = _at("logs")
    tracking_folder = _at("tracking")

    @property
    def digit_files(self) -> dict[str, Path]:
        """All that a fit may see: not the test labels."""
        return {
            "train": self.train_file,
            "folds": self.folds_file,
            "test_images": self.test_images_file,
        }

    def method_folder(self, method: str) -> Path:
        return self.folder / "methods" / method

    def method_of(self, file: Path) -> str:
        return file.relative_to(self.folder / "methods").parts[0]

    def validation_file(self, method: str, job: str, folds: str) -> Path:
        return self.method_folder(method) / f"validate/{job}/folds{folds}.npz"

    def selection_file(self, method: str) -> Path:
        return self.method_folder(method) / "selection.json"

    def fit_file(self, method: str, seeds: str) -> Path:
        return self.method_folder(method) / f"fit/winner/seeds{seeds}.npz"

    def result_file(self, method: str) -> Path:
        return self.method_folder(method) / "result.json"

    def answers_file(self, method: str) -> Path:
        return self.method_folder(method) / "predictions.npz"

    def figure_file(self, name: str) -> Path:
        return self.folder / f"figures/{name}.png"

    def figure_forms(self, name: str) -> list[Path]:
        """The same figure for print, and for a phone."""
        return [self.figure_file(name).with_suffix(".pdf"), self.figure_file(f"phone/{name}")]

    def log_file(self, name: str) -> Path:
        return self.log_folder / f"{name}.log"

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

    def fits_of_seed(self, files: Iterable[Path], seed: int) -> dict[str, Path]:
        """By method: among `files`, the final fit that holds that seed, or else stands for it."""
        fits = [file for file in files if file.match("methods/*/fit/*/seeds*.npz")]
        return {
            self.method_of(fit): fit
            for number in (0, seed)
            for fit in fits
            if number in self.seeds_in(fit)
        }

    @staticmethod
    def seeds_in(fit_file: Path) -> range:
        first, last = fit_file.stem.removeprefix("seeds").split("-")
        return range(int(first), int(last) + 1)

    @classmethod
    def trial_in(cls, fit_file: Path, seed: int) -> int:
        """A method with no randomness was fitted once, and that fit stands for every seed."""
        return seed if seed in cls.seeds_in(fit_file) else 0
