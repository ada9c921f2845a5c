"""A finished run, as the figures and the page read it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from usps_srm.evaluation.scored import Scored
from usps_srm.storage import read_record

STRUCTURE_NAMES = {
    "architecture": "Hidden units",
    "weight_decay": "Weight decay",
    "smoothing": "Smoothing",
    "margin": "Margin",
    "linear_weight_decay": "Linear weight decay",
    "linear_smoothing": "Linear smoothing",
}
PUBLISHED_REJECTION_PCT = 9.6  # for 1% error on USPS: Drucker, Schapire and Simard, NIPS 5


@dataclass(frozen=True)
class Results:
    table: pd.DataFrame  # error_table.csv, by method
    methods: dict[str, Scored]  # in the table's order
    data: dict[str, Any]  # data/summary.json
    studies: dict[str, pd.DataFrame]  # the configured studies' files, by their stems

    @classmethod
    def load(
        cls, table: Path, results: Iterable[Path], summary: Path, studies: Iterable[Path] = ()
    ) -> "Results":
        rows = _read_table(table).set_index("method", drop=False)
        by_id = {scored.method: scored for scored in map(Scored.load, results)}
        methods = {method: by_id[method] for method in rows.index}
        return cls(rows, methods, read_record(summary), {p.stem: _read_table(p) for p in studies})

    @property
    def is_usps(self) -> bool:
        return bool(self.data["dataset"] == "usps")

    @property
    def guessing_pct(self) -> float:
        return 100 * (1 - 1 / len(self.data["classes"]))

    @property
    def learning_curves(self) -> dict[str, dict[str, list[float]]]:
        """Of the chosen candidate of each method that trains in passes."""
        return {
            method: candidate["curves"]
            for method, scored in self.methods.items()
            for candidate in scored.result["candidates"]
            if candidate["chosen"] and candidate["curves"]
        }

    def held_out_errors(self, method: str, by: str, **fixed: Any) -> dict[Any, float]:
        """The least held-out error for each value of one setting. Empty if it did not run."""
        candidates = self.methods[method].result["candidates"] if method in self.methods else []
        worst_first = sorted(candidates, key=lambda candidate: -candidate["error_pct"])
        return {
            candidate["setting"][by]: candidate["error_pct"]
            for candidate in worst_first
            if candidate["status"] != "diverged" and fixed.items() <= candidate["setting"].items()
        }


def mistakes(scored: Scored) -> np.ndarray:
    """(true class, answer) counts of the first seed's errors."""
    counts = np.zeros((len(scored.classes),) * 2, np.int32)
    wrong = scored.wrong[0]
    np.add.at(counts, (scored.labels[wrong], scored.predicted[0, wrong]), 1)
    return counts


def _read_table(path: Path) -> pd.DataFrame:
    # A user's method may be called NA or inf.
    return pd.read_csv(path, keep_default_na=False, na_values=[""], dtype={"method": str})
