"""The `gains` study's two tables, from its cells' answers and the test labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from usps_srm.common.storage import read_arrays, write_table
from usps_srm.data.digits import load_test_labels
from usps_srm.protocol.statistics import CONFIDENCE, gain_columns
from usps_srm.studies.gains.cells import (
    CLAIMED,
    NETWORKS,
    RIVALS,
    Cell,
)

COLUMNS = [
    "split", "optimizer", "epochs", "train_size", "method", "seeds", "setting", "train_error_pct",
    "error_pct", "gain_pct", "gain_low_pct", "gain_high_pct", "gain_verdict",
    "corrected_gain_low_pct", "corrected_gain_high_pct", "suspect", "is_planned", "claim",
    "seed_sd_pct", "validation_error_pct", "overfit_pct", "edge", "status", "diverged_seeds",
    "commit",
]  # fmt: skip


@dataclass(frozen=True)
class ScoredCell:
    cell: Cell
    split: str
    rows: dict[str, dict[str, Any]]  # by method
    wrong: dict[str, np.ndarray]  # each (seeds, ..., test digits)

    @property
    def place(self) -> dict[str, Any]:
        return {
            "split": self.split,
            "optimizer": self.cell.optimizer,
            "epochs": self.cell.epochs,
            "train_size": self.rows["backprop"]["train_size"],
            "suspect": self.cell.suspect or None,
        }


def gains_table(cells: list[ScoredCell]) -> pd.DataFrame:
    strict = 1 - (1 - CONFIDENCE) / (len(cells) * len(RIVALS))  # Bonferroni's
    rows = [_row(cell, method, strict) for cell in cells for method in ("backprop", *RIVALS)]
    return pd.DataFrame(rows, columns=COLUMNS)


def controls_table(cells: list[ScoredCell]) -> pd.DataFrame:
    return pd.DataFrame([cell.place | row for cell in cells for row in _controls(cell)])


def _row(scored: ScoredCell, method: str, strict: float) -> dict[str, Any]:
    baseline, wrong = scored.wrong["backprop"], scored.wrong[method]
    rates = 100 * wrong.mean(axis=1)
    row = scored.place | scored.rows[method] | {"method": method, "error_pct": rates.mean()}
    row["seed_sd_pct"] = rates.std(ddof=1) if len(rates) > 1 else None
    named = {"": (), "none": (*CLAIMED, "local_srm")}.get(scored.cell.suspect, CLAIMED)
    row["is_planned"] = method in named
    if method != "backprop":
        row |= gain_columns(baseline, wrong) | gain_columns(baseline, wrong, "corrected_", strict)
        row["claim"] = row["gain_verdict" if row["is_planned"] else "corrected_gain_verdict"]
    return row


def _controls(scored: ScoredCell) -> Iterator[dict[str, Any]]:
    def versus(control: str, method: str, against: np.ndarray, wrong: np.ndarray) -> dict[str, Any]:
        return {
            "control": control,
            "method": method,
            "error_pct": 100 * wrong.mean(),
            "against_error_pct": 100 * against.mean(),
            **gain_columns(against, wrong),
            "against_setting": scored.rows.get(control, {}).get("setting"),
            "against_edge": scored.rows.get(control, {}).get("edge"),
            "commit": scored.rows[method].get("commit"),
        }

    wrong = scored.wrong
    for control in ("mean_of_seeds", "global_ridge"):
        yield versus(control, "local_srm", wrong[control], wrong["local_srm"])
    for method in NETWORKS if scored.cell.is_watched else ():
        by_epoch = wrong[f"{method}/by_epoch"]  # (seeds, epochs, test digits)
        best = by_epoch[np.arange(len(by_epoch)), by_epoch.sum(axis=2).argmin(axis=1)]
        row = versus("bad_practice_best_epoch_on_test", method, wrong[method], best)
        # An interval would treat as a test what was chosen on these very digits.
        yield row | dict.fromkeys(["gain_low_pct", "gain_high_pct", "gain_verdict"])


def score_gains(
    unscored: list[Path],
    test_labels: list[Path],
    cells: list[Cell],
    split: str,
    gains: Path,
    controls: Path,
) -> None:
    """`test_labels` are the run's own, then the pooled split's."""
    scored = []
    for cell in cells:
        labels = load_test_labels(test_labels[cell.is_pooled])
        files = [read_arrays(path) for path in unscored if path.parent.name == cell.name]
        wrong = {name: own != labels for answers, _ in files for name, own in answers.items()}
        rows = {method: row for _, record in files for method, row in record.items()}
        scored.append(ScoredCell(cell, "pooled" if cell.is_pooled else split, rows, wrong))
    write_table(gains, gains_table(scored), decimals=4)
    write_table(controls, controls_table(scored), decimals=4)
