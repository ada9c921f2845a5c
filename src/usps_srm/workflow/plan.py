"""The candidates, folds and seeds of each method, worked out from the config."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from usps_srm.common.errors import UserError
from usps_srm.protocol.candidates import expand_grid, job_key, split_evenly
from usps_srm.protocol.method import SECOND_ORDER_TOGETHER, Method
from usps_srm.protocol.published import PAPER_BASELINE
from usps_srm.protocol.records import Learner, Setting
from usps_srm.runs.folder import Run
from usps_srm.workflow.config import Config

MOST_CANDIDATES = 1000


@dataclass(frozen=True)
class Plan:
    config: Config
    within: Path = Path()  # its place in the run's folder, if it is a condition of a sweep

    def __post_init__(self) -> None:
        for method, grid in self.grids.items():
            if (count := math.prod(map(len, grid.values()))) > MOST_CANDIDATES:
                raise UserError(
                    f"the grid of {method} has {count} candidates; the limit is {MOST_CANDIDATES}."
                )

    @cached_property
    def home(self) -> Run:
        return Run(Path("results", str(self.config.name)))

    @cached_property
    def run(self) -> Run:
        return Run(self.home.folder / self.within)

    @cached_property
    def methods(self) -> dict[str, Method]:
        return self.config.all_methods()

    @cached_property
    def grids(self) -> dict[str, dict[str, list[Any]]]:
        grids = self.config.model_dump(include={"grids"})["grids"]
        for name, own in self.config.own_methods.items():
            # A penalty is offered all that the plain network is.
            grids[name] = grids[PAPER_BASELINE] | own.grid if own.penalty else own.grid
        for name, method in self.methods.items():
            if method.takes == "scores":  # as a setting, so that every record of it names them
                grids[name] = grids[name] | {"members": [list(method.bases)]}
        return dict(grids)

    @property
    def is_quick(self) -> bool:
        return self.config.study_size == "small"

    def candidates(self, method: str) -> list[Setting]:
        return expand_grid(self.grids[method])

    def learner(self, method: str) -> Learner:
        entry, own = self.methods[method], self.config.own_methods.get(method)
        fixed: Setting = {"device": self.config.device} if entry.uses_torch else {}
        if entry.is_network and not ("epochs" in entry.settings and "epochs" in self.grids[method]):
            fixed["epochs"] = self.config.epochs
        if own:
            return Learner(
                estimator=entry.estimator_path, kind=own.kind, own=own.source, fixed=fixed
            )
        return Learner(estimator=entry.estimator_path, fixed=fixed)

    def most_epochs(self, network: str) -> int:
        return self.learner(network).fixed.get("epochs") or max(self.grids[network]["epochs"])

    def row(self, method: str) -> dict[str, Any]:
        """What the table says of a method besides its results."""
        entry = self.methods[method]
        is_papers_test_set = (self.config.dataset, self.config.split) == ("usps", "official")
        paper_pct = entry.paper_pct if is_papers_test_set else None
        built_on = {"base": entry.base, "continues": entry.continues}
        return {"family": entry.family, "paper_pct": paper_pct, **built_on}

    def validation_jobs(self, method: str) -> dict[str, list[Setting]]:
        jobs: dict[str, list[Setting]] = {}
        for setting in self.candidates(method):
            jobs.setdefault(job_key(setting, self.methods[method].shared), []).append(setting)
        return jobs

    def fold_runs(self, method: str) -> dict[str, list[int]]:
        return split_evenly(self.config.folds, self._together(method))

    def seed_runs(self, method: str) -> dict[str, list[int]]:
        seeds = self.config.seeds if self.methods[method].seeded else 1
        return split_evenly(seeds, self._together(method))

    def _together(self, method: str) -> int:
        if "second_order" in self.grids[method].get("optimizer", []):
            return SECOND_ORDER_TOGETHER
        return self.methods[method].together

    def validation_files(self, method: str, jobs: Iterable[str] | None = None) -> list[Path]:
        return [
            self.run.validation_file(method, job, folds)
            for job in (self.validation_jobs(method) if jobs is None else jobs)
            for folds in self.fold_runs(method)
        ]

    def fit_files(self, method: str) -> list[Path]:
        return [self.run.fit_file(method, seeds) for seeds in self.seed_runs(method)]

    def result_files(self) -> list[Path]:
        places = self.run.result_file, self.run.answers_file
        return [place(method) for method in self.config.methods for place in places]
