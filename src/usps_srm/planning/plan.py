"""Everything that a run will do, worked out from its config."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from usps_srm.errors import UserError
from usps_srm.planning.candidates import Setting, expand_grid, job_key, split_evenly
from usps_srm.planning.config import Config, OwnMethod
from usps_srm.planning.methods import BUILT_IN, Method
from usps_srm.planning.versions import code_version, content_version

MOST_CANDIDATES = 1000


@dataclass(frozen=True)
class Plan:
    config: Config

    def __post_init__(self) -> None:
        for method, grid in self.grids.items():
            if (count := math.prod(map(len, grid.values()))) > MOST_CANDIDATES:
                raise UserError(
                    f"the grid of {method} has {count} candidates; the limit is {MOST_CANDIDATES}."
                )

    @cached_property
    def methods(self) -> dict[str, Method]:
        """All that can be built, whether or not `config.methods` makes them rows of the table."""
        own = {name: _own_method(name, entry) for name, entry in self.config.own_methods.items()}
        return BUILT_IN | own

    @cached_property
    def grids(self) -> dict[str, dict[str, list[Any]]]:
        own = {name: entry.grid for name, entry in self.config.own_methods.items()}
        return self.config.grids.model_dump() | own

    def candidates(self, method: str) -> list[Setting]:
        return expand_grid(self.grids[method])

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

    def learner(self, method: str, step: str) -> dict[str, Any]:
        """All that a `validate` or `fit` job depends on, but for its files and its setting."""
        entry = self.methods[method]
        code = code_version(f"jobs.{step}", f"learners.{entry.learner}")
        if entry.source and (file := _own_file(entry)).is_file():
            code += content_version(file)
        return {
            "module": entry.learner,
            "source": entry.source,
            "epochs": self.config.epochs if entry.trains_in_passes else 0,
            "device": self.config.device if entry.uses_torch else "cpu",
            "code": code,
        }

    def row(self, method: str) -> dict[str, Any]:
        """What the table says of a method besides its results."""
        entry = self.methods[method]
        return {
            "method": method,
            "family": entry.family,
            "base": entry.base,
            "paper_pct": entry.paper_pct if self.config.dataset == "usps" else None,
        }


def _own_method(name: str, entry: OwnMethod) -> Method:
    if entry.torch:
        return Method(name, "own_torch", "own", 120, source=entry.torch)
    return Method(name, "own_sklearn", "own", 120, uses_torch=False, source=str(entry.sklearn))


def _own_file(method: Method) -> Path:
    """Where its class is written, if that is in the working folder and not an installed package."""
    if method.learner == "own_torch":
        return Path(method.source.rpartition(":")[0])
    module = method.source.replace(":", ".").rpartition(".")[0]
    return Path(f"{module.replace('.', '/')}.py")
