"""What a run stores beside its arrays."""

import math
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, computed_field, model_validator

from usps_srm.common.storage import read_record, reading, write_record
from usps_srm.data.appearance import Appearance
from usps_srm.protocol.older_fits import upgraded_fit

Setting = dict[str, Any]  # one candidate
Curves = dict[str, list[float]]  # one value a pass


class Record(BaseModel):
    @classmethod
    def load(cls, path: Path) -> Self:
        with reading(path):
            return cls.model_validate(read_record(path))

    def save(self, path: Path) -> None:
        write_record(path, self.model_dump())


class DataSummary(Record):
    dataset: str
    train_count: int
    test_count: int
    classes: list[str]
    train_class_counts: list[int]
    source_side: int
    pixel_range: tuple[float, float]
    split: str | None  # where the test digits came from, if not from a file given for them
    checksum: str
    warnings: list[str]
    is_pooled: bool = False
    unused_count: int = 0  # training digits that `train_size` leaves out
    appearance: Appearance | None = None  # of the training file, on its own scale
    columns: tuple[str, ...] = ()  # the names of its pixels, if a header gave them
    is_scans: bool = False  # whether it framed raw scans, as `predict` must then do

    @property
    def has_papers_test_set(self) -> bool:
        return self.dataset == "usps" and not self.is_pooled


class Learner(Record):
    """With a setting, all that it takes to build a method's estimator."""

    estimator: str = ""  # an import path
    kind: Literal["built_in", "sklearn", "torch", "penalty"] = "built_in"
    own: str = ""  # a user's class or function, of that kind
    fixed: Setting = {}  # what the config sets for all candidates


class Facts(Record):
    """Of the job that made a fit."""

    started: float
    seconds: float
    epochs: int
    device: str
    commit: str
    machine: str
    versions: dict[str, str]

    def share(self, seconds: float) -> dict[str, Any]:
        """These facts, for a part of the job that took `seconds`."""
        return self.model_dump(include=set(Facts.model_fields)) | {"seconds": seconds}


class TrialRecord(Record):
    number: int  # a fold or a seed
    curves: Curves
    diverged: bool
    train_error_pct: float | None = None  # of a final fit
    train_mse: float | None = None  # of the 1991 network's


class FitRecord(Facts):
    """Of a `validate` or `fit` job."""

    learner: Learner
    settings: list[Setting]
    requested: list[Setting] = []  # in validation: the settings before any had to shrink
    trials: list[TrialRecord]

    _upgrade = model_validator(mode="before")(upgraded_fit)


class Candidate(Facts):
    setting: Setting
    label: str
    key: str  # tells it from all others
    job: str  # names the folder of its validation
    curves: Curves  # means over the folds
    errors: int
    error_pct: float
    fold_error_pct: list[float]
    behind_pct: float
    behind_se_pct: float
    status: Literal["ok", "guessing", "diverged"]
    chosen: bool


class Selection(Record):
    method: str
    candidates: list[Candidate]

    @property
    def chosen(self) -> Candidate:
        return next(candidate for candidate in self.candidates if candidate.chosen)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def setting(self) -> Setting:
        return self.chosen.setting

    @computed_field  # type: ignore[prop-decorator]
    @property
    def label(self) -> str:
        return self.chosen.label


class SeedResult(Facts):
    seed: int
    errors: int
    error_pct: float
    file: str  # its fit, from the method's folder
    diverged: bool = False
    train_error_pct: float | None = None
    train_mse: float | None = None
    test_mse: float | None = None
    curves: Curves


class Result(Selection):
    """A selection, and how its winner did on the test digits."""

    family: str
    base: str | None
    paper_pct: float | None
    dataset: str
    data_checksum: str
    test_count: int
    errors: float
    error_pct: float
    seed_sd_pct: float | None
    ci_low_pct: float
    ci_high_pct: float
    seeds: list[SeedResult]
    continues: str | None = None  # the row from whose trained weights it starts

    def by_seed(self, measure: str) -> list[float]:
        """Of a field of `SeedResult`. NaN where it was not measured."""
        values = [getattr(seed, measure) for seed in self.seeds]
        return [math.nan if value is None else value for value in values]

    @property
    def fits(self) -> list[Facts]:
        return [*self.candidates, *self.seeds]


class Provenance(Record):
    name: str
    dataset: str
    data_checksum: str
    commits: list[str]
    devices: list[str]
    machine: str
    versions: dict[str, str]


class UsedConfig(Record, extra="allow"):
    """What readers need of config.yaml. Unlike `Config`, it asks for no file to exist."""

    name: str
    methods: list[str]
    studies: list[str]
    epochs: int
    folds: int
    own_methods: dict[str, dict[str, Any]]
    grids: dict[str, dict[str, list[Any]]]
    groups: list[str] = []
    split: str = "official"
    train_size: int | None = None
