"""How a file in `usps_srm/studies/` describes its jobs, tables, figure and findings."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from usps_srm.runs.origins import Files

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from usps_srm.planning.plan import Plan
    from usps_srm.reporting.findings import Finding
    from usps_srm.reporting.results import Results


@dataclass(frozen=True)
class Step:
    """One job. `function` is called with those of its files and settings that it names."""

    function: Callable[..., None]
    _: KW_ONLY
    outputs: Files
    inputs: Callable[[], Files] = dict  # called late, so that it can ask which candidate won
    settings: dict[str, Any] = field(default_factory=dict)
    code: tuple[str, ...] = ()  # estimators that it names by path and does not import
    seconds: float = 0  # rough cost on USPS. With none, it stays on a cluster's submitting host
    memory_mb: int = 300
    part: str = ""  # tells apart the rules of steps with the same function

    @property
    def path(self) -> str:
        return f"{self.function.__module__}:{self.function.__name__}"

    @property
    def rule(self) -> str:
        return "_".join(filter(None, [self.function.__name__, self.part]))


@dataclass(frozen=True, kw_only=True)
class Study:
    title: str
    steps: Callable[["Plan"], list[Step]]
    tables: tuple[str, ...]  # CSV files that its steps write, from the run's folder
    figure: str  # the name of what `plot` draws
    plot: Callable[["Results"], "Figure"]
    caption: str
    findings: Callable[["Results"], Iterable["Finding"]] = lambda results: ()
    heading: str = "The theory"  # under which the findings stand
    section: str = "{{ figure }}"  # of the report, in Jinja. `studies` holds the tables, by stem
    context: Callable[["Results"], dict[str, Any]] = lambda results: {}  # more for `section`
