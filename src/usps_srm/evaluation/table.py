"""The error table and the predictions behind it. docs/protocol.md states the verdicts' rules."""

from typing import Any

import numpy as np
import pandas as pd

from usps_srm.data.spreadsheet import as_text
from usps_srm.evaluation.scored import Scored
from usps_srm.evaluation.statistics import gain_columns, level_verdict
from usps_srm.planning.methods import BASELINE

COLUMNS = [
    "method", "family", "paper_pct", "error_pct", "errors", "test_count", "seed_sd_pct",
    "ci_low_pct", "ci_high_pct", "seeds", "verdict",
    "paper_gain_pct", "gain_pct", "gain_low_pct", "gain_high_pct", "gain_verdict",
    "base", "base_gain_pct", "base_gain_low_pct", "base_gain_high_pct", "base_gain_verdict",
    "setting", "validation_error_pct", "note",
]  # fmt: skip
FAMILIES = ["paper", "theory", "modern", "own"]


def error_table(methods: list[Scored]) -> pd.DataFrame:
    by_id = {scored.method: scored for scored in methods}
    in_order = sorted(methods, key=lambda scored: FAMILIES.index(scored.result["family"]))
    return pd.DataFrame([_row(scored, by_id) for scored in in_order], columns=COLUMNS)


def predictions_table(methods: list[Scored]) -> pd.DataFrame:
    frames = []
    for scored in methods:
        names = np.array([as_text(name) for name in scored.classes], dtype=object)
        seed, index = np.indices(scored.predicted.shape).reshape(2, -1)
        columns = {
            "label": names[scored.labels[index]],
            "predicted": names[scored.predicted.ravel()],
        }
        frames.append(
            pd.DataFrame({"method": scored.method, "seed": seed, "index": index, **columns})
        )
    return pd.concat(frames)


def _row(scored: Scored, by_id: dict[str, Scored]) -> dict[str, Any]:
    result = scored.result
    chosen = next(candidate for candidate in result["candidates"] if candidate["chosen"])
    row = result | {
        "seeds": len(result["seeds"]),
        "setting": result["label"],
        "validation_error_pct": chosen["error_pct"],
        "note": _note(result["candidates"], chosen),
    }
    paper = result["paper_pct"]
    if paper is not None:
        row["verdict"] = level_verdict((result["ci_low_pct"], result["ci_high_pct"]), paper)
    if (baseline := by_id.get(BASELINE)) and baseline is not scored:
        row |= gain_columns(baseline.wrong, scored.wrong)
        if paper is not None:
            row["paper_gain_pct"] = baseline.result["paper_pct"] - paper
    if base := by_id.get(result["base"]):
        row |= gain_columns(base.wrong, scored.wrong, prefix="base_")
    return row


def _note(candidates: list[dict[str, Any]], chosen: dict[str, Any]) -> str | None:
    notes = [f"{c['label']} diverged" for c in candidates if c["status"] == "diverged"]
    if chosen["status"] == "guessing":
        notes.append("no candidate did better than guessing on every held-out fold")
    return "; ".join(notes) or None
