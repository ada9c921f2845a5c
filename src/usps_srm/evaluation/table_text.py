"""The error table as Markdown that also reads well in a terminal."""

import re
from typing import Any

import pandas as pd
from tabulate import tabulate

from usps_srm.evaluation.statistics import ONE_SEED
from usps_srm.published import HUMAN_PCT, PAPER_TRAIN_COUNT
from usps_srm.runs.records import DataSummary

HEADINGS = {"theory": "More of the theory", "modern": "Beyond 1991", "own": "Your methods"}


def to_markdown(table: pd.DataFrame, data: DataSummary) -> str:
    if table.empty:
        return "This run has studies only, and no methods.\n"
    rows = []
    for family, members in table.groupby("family", sort=False):
        if family in HEADINGS and table["family"].nunique() > 1:
            rows.append({"Method": f"*{HEADINGS[str(family)]}*"})
        rows += [_cells(row) for row in members.itertuples()]
    columns = [c for c in rows[-1] if any(row.get(c) for row in rows)]
    cells = [[row.get(column, "") for column in columns] for row in rows]
    text = tabulate(cells, columns, tablefmt="github", disable_numparse=True)
    return "\n".join([text, "", *_notes(table, data)]) + "\n"


def _cells(row: Any) -> dict[str, str]:
    def shown(template: str, *values: Any) -> str:
        return "" if pd.isna(values[0]) else template.format(*values)

    gain = row.gain_pct, row.gain_low_pct, row.gain_high_pct, row.gain_verdict
    return {
        "Method": f"`{row.method}`",
        "Paper": shown("{:g}", row.paper_pct),
        "Ours": f"**{row.error_pct:.2f}**" + shown(" ± {:.2f}", row.seed_sd_pct),
        "Errors": f"{row.errors:.1f}",
        "95% interval": f"{row.ci_low_pct:.2f} to {row.ci_high_pct:.2f}",
        "Level": shown("{}", row.verdict),
        "Paper's gain": shown("{:+.2f}: {}", row.paper_gain_pct, row.paper_gain_verdict),
        "Our gain": shown("{:+.2f} ({:+.2f} to {:+.2f}): {}", *gain),
        "Chosen setting": _escape(row.setting) + shown(" †", row.edge),
    }


def _notes(table: pd.DataFrame, data: DataSummary) -> list[str]:
    seeds = table["seeds"].max()
    over = f"mean ± standard deviation over {seeds} seeds" if seeds > 1 else "one seed"
    notes = [f"Test error in percent on {data.test_count} digits: {over}."]
    if table["gain_pct"].notna().any():
        baseline = table["baseline"].iloc[0]
        notes.append(f"Gains are points under `{baseline}`, with a paired 95% interval.")
        notes += [ONE_SEED] if seeds == 1 else []
    if data.has_papers_test_set:
        notes.append(
            f"The paper trained on {PAPER_TRAIN_COUNT} digits, printed ones among them; we train "
            f"on {data.train_count} public ones. The test digits are the same, and people "
            f"misread {HUMAN_PCT}% of them."
        )
    else:
        pooled = ", with training and test digits pooled and split anew" if data.is_pooled else ""
        notes.append(f"Trained on {data.train_count} digits of {_escape(data.dataset)}{pooled}.")
    if table["paper_gain_pct"].notna().any():
        notes.append("A gain of the paper is ruled out if it lies above our interval.")
    if table["edge"].notna().any():
        notes.append("† The winner is on an edge of its grid, so a wider grid might do better.")
    for caveat, rows in table.dropna(subset="caveat").groupby("caveat", sort=False):
        notes.append(f"`{'`, `'.join(rows['method'])}`: {_escape(str(caveat))}.")
    return notes + [
        f"`{row.method}`: {_escape(row.note)}." for row in table.dropna(subset="note").itertuples()
    ]


def _escape(text: str) -> str:
    return re.sub(r"([\\`*|<>\[\]&])", r"\\\1", " ".join(text.split()))
