"""How a folder in `usps_srm/studies/` describes its steps, tables, figure and findings."""

import importlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from usps_srm.common.errors import UserError
from usps_srm.workflow.config import study_ids
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from usps_srm.reporting.findings import Finding
    from usps_srm.reporting.results import Results


@dataclass(frozen=True, kw_only=True)
class Study:
    title: str
    steps: Callable[[Plan], list[Step]]
    tables: tuple[str, ...]  # CSV files that its steps write, from the run's folder
    figure: str  # the name of what `plot` draws
    plot: Callable[["Results"], "Figure"]
    caption: str
    findings: Callable[["Results"], Iterable["Finding"]] = lambda results: ()
    heading: str = "The theory"  # under which the findings stand
    section: str = "{{ figure }}"  # of the report, in Jinja. `studies` holds the tables, by stem
    context: Callable[["Results"], dict[str, Any]] = lambda results: {}  # more for `section`


def load_study(name: str) -> Study:
    if name not in study_ids():
        raise UserError(f"this copy of usps-srm has no study {name!r}.")
    return importlib.import_module(f"usps_srm.studies.{name}").STUDY
