"""One job of the workflow, as the plan describes it."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from usps_srm.runs.origins import Files
from usps_srm.workflow.job import Job, flat


@dataclass(frozen=True, eq=False)
class Step:
    """`function` is called with those of its files and settings that it names."""

    function: str  # as package.module:name
    _: KW_ONLY
    outputs: Files  # with a {placeholder} for each of `wildcards`
    inputs: Files = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    code: tuple[str, ...] | None = ()  # what it names and does not import. None: no code matters
    outside: tuple[Path, ...] = ()  # files beyond the run's folder that it reads
    aside: Mapping[str, Any] = field(default_factory=dict)  # changes no result, and is never shown
    runs_own_code: bool = False  # then what that imports and reads is recorded
    within: Path = Path()  # the part of the run's folder that is laid out as a run of its own
    is_due: bool = False  # whatever its records say

    seconds: float = 0  # rough cost on USPS. With none, it stays on a cluster's submitting host
    growth: int = 1  # the cost grows as this power of the number of digits
    memory_mb: int = 300
    uses_gpu: bool = False  # if the config's `device` says so
    urgency: int = 0  # higher ones start first
    is_fit: bool = True  # then, if it has a cost, the store of fits keeps its outputs

    name: str = ""  # of its rule, if not that of the function
    part: str = ""  # tells apart the rules of steps with the same function
    wildcards: Mapping[str, str] = field(default_factory=dict)  # tell apart the steps of a rule

    @property
    def rule(self) -> str:
        return "_".join(filter(None, [self.name or self.function.partition(":")[2], self.part]))

    @property
    def log(self) -> str:
        """Within logs/, with placeholders."""
        return "/".join([self.rule, *(f"{{{name}}}" for name in self.wildcards)])

    @property
    def priority(self) -> int:
        """Among equals long jobs lead, so that short ones fill the cores at the end."""
        return 1000 * self.urgency + min(999, int(self.seconds))

    @property
    def files(self) -> list[Path]:
        return list(map(self.filled, flat(self.outputs)))

    def filled(self, path: Path) -> Path:
        return Path(str(path).format_map(self.wildcards))

    def job(self, folder: Path) -> Job:
        return Job(
            folder=folder,
            within=self.within,
            function=self.function,
            inputs=self.inputs,
            outputs={
                name: list(map(self.filled, some)) if isinstance(some, list) else self.filled(some)
                for name, some in self.outputs.items()
            },
            settings=dict(self.settings),
            code=[] if self.code is None else [self.function.partition(":")[0], *self.code],
            outside=list(self.outside),
            is_kept=self.is_fit and self.seconds > 0,
            runs_own_code=self.runs_own_code,
        )


def needed(steps: list[Step], last: Iterable[Step]) -> list[Step]:
    """`last`, and all that they depend on."""
    makers = {file: step for step in steps for file in step.files}
    waiting, found = list(last), set()
    while waiting:
        if (step := waiting.pop()) not in found:
            found.add(step)
            waiting += [makers[file] for file in flat(step.inputs)]
    return [step for step in steps if step in found]
