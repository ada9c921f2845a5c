"""How a folder in `usps_srm/studies/` describes its steps, tables, figure and findings."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from usps_srm.common.errors import UserError
from usps_srm.workflow.config import study_ids
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from usps_srm.reporting.findings import Finding


@dataclass(frozen=True, kw_only=True)
class Study:
    """`plot`, `findings` and `context` name functions of `Results`, as package.module:name.

    They are named and not imported, since every start of the workflow reads this description.
    """

    title: str
    steps: Callable[[Plan], list[Step]]
    tables: tuple[str, ...]  # CSV files that its steps write, from the run's folder
    figure: str  # the name of what `plot` draws
    plot: str
    caption: str
    findings: str = ""
    heading: str = "The theory"  # under which the findings stand
    section: str = "{{ figure }}"  # of the report, in Jinja. `studies` holds the tables, by stem
    context: str = ""  # gives more variables for `section`

    def draw(self, results: object) -> "Figure":
        return resolve_name(self.plot)(results)

    def find(self, results: object) -> list["Finding"]:
        return list(resolve_name(self.findings)(results)) if self.findings else []

    def variables(self, results: object) -> dict[str, Any]:
        return resolve_name(self.context)(results) if self.context else {}


def load_study(name: str) -> Study:
    if name not in study_ids():
        raise UserError(f"this copy of usps-srm has no study {name!r}.")
    return importlib.import_module(f"usps_srm.studies.{name}").STUDY
