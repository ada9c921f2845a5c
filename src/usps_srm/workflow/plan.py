"""Everything that a run will do, worked out from its config."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from usps_srm.common.errors import UserError
from usps_srm.protocol.candidates import expand_grid, job_key, split_evenly
from usps_srm.protocol.method import Method
from usps_srm.protocol.published import PAPER_BASELINE
from usps_srm.protocol.records import Learner, Selection, Setting
from usps_srm.runs.folder import Run
from usps_srm.workflow.config import Config

MOST_CANDIDATES = 1000


@dataclass(frozen=True)
class Plan:
    config: Config
    wait_for_selection: Callable[[str], object] = lambda method: None  # the workflow's affair

    def __post_init__(self) -> None:
        for method, grid in self.grids.items():
            if (count := math.prod(map(len, grid.values()))) > MOST_CANDIDATES:
                raise UserError(
                    f"the grid of {method} has {count} candidates; the limit is {MOST_CANDIDATES}."
                )

    @cached_property
    def run(self) -> Run:
        return Run(Path("results", str(self.config.name)))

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
            if method.is_committee:  # as its one setting, so that every record of it names them
                grids[name] = {"members": [self.config.committee_members]}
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
        return {"family": entry.family, "base": entry.base, "paper_pct": paper_pct}

    def validation_jobs(self, method: str) -> dict[str, list[Setting]]:
        jobs: dict[str, list[Setting]] = {}
        for setting in self.candidates(method):
            jobs.setdefault(job_key(setting, self.methods[method].shared), []).append(setting)
        return jobs

    def fold_runs(self, method: str) -> dict[str, list[int]]:
        return split_evenly(self.config.folds, self.methods[method].together)

    def seed_runs(self, method: str) -> dict[str, list[int]]:
        entry = self.methods[method]
        return split_evenly(self.config.seeds if entry.seeded else 1, entry.together)

    def validation_files(self, method: str, jobs: Iterable[str] | None = None) -> list[Path]:
        return [
            self.run.validation_file(method, job, folds)
            for job in (self.validation_jobs(method) if jobs is None else jobs)
            for folds in self.fold_runs(method)
        ]

    def selection(self, method: str) -> Selection:
        self.wait_for_selection(method)
        return self.run.selection(method)

    def fold_files(self, method: str | None) -> list[Path]:
        """The winner's networks from validation, none of which saw its own fold."""
        return self.validation_files(method, [self.selection(method).chosen.job]) if method else []

    def fit_files(self, method: str | None) -> list[Path]:
        if not method:
            return []
        winner = self.selection(method).chosen.key
        return [self.run.fit_file(method, winner, seeds) for seeds in self.seed_runs(method)]

    def members(self, method: str) -> list[str]:
        return self.config.committee_members if self.methods[method].is_committee else []

    def setting(self, method: str, key: str) -> Setting:
        """Of the candidate whose fits lie in the folder `key`, winner or not."""
        settings = {c.key: c.setting for c in self.selection(method).candidates}
        if key not in settings:
            raise UserError(f"{method} has no candidate {key}. It has: {', '.join(settings)}.")
        return settings[key]

    def result_files(self) -> list[Path]:
        places = self.run.result_file, self.run.answers_file
        return [place(method) for method in self.config.methods for place in places]
