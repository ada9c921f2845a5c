"""One job of the workflow, as the plan describes it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from usps_srm.runs.origins import Files


@dataclass(frozen=True)
class Step:
    """`function` is called with those of its files and settings that it names."""

    function: str  # as package.module:name
    _: KW_ONLY
    outputs: Files
    inputs: Files = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    code: tuple[str, ...] = ()  # estimators that it names by path and does not import
    seconds: float = 0  # rough cost on USPS. With none, it stays on a cluster's submitting host
    memory_mb: int = 300
    part: str = ""  # tells apart the rules of steps with the same function

    @property
    def rule(self) -> str:
        return "_".join(filter(None, [self.function.partition(":")[2], self.part]))
