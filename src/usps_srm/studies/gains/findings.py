"""What the `gains` study's table says, by its corrected intervals."""

from collections.abc import Iterator

import pandas as pd

from usps_srm.reporting.findings import Finding, Tone
from usps_srm.reporting.results import Results


def findings(results: Results) -> Iterator[Finding]:
    table = results.studies["gains"]
    baseline = table["baseline"].iloc[0]
    plain = table[table["method"] == baseline].set_index("condition")["error_pct"]
    for method, rows in table.dropna(subset="claim").groupby("method", sort=False):
        count = (rows["claim"] == "gain").sum()
        tone: Tone = "no" if count == 0 else "yes" if count == len(rows) else "mixed"
        gains = "; ".join(_gain(row, plain[row["condition"]]) for _, row in rows.iterrows())
        yield Finding(
            f"When does `{method}` gain on our `{baseline}`?",
            "section 12",
            f"In points, with intervals corrected for their number: {gains}.",
            f"Clearly in {count} of {len(rows)} conditions",
            tone,
            section="gains",
        )


def _gain(row: pd.Series, baseline_pct: float) -> str:
    low, high = row[["corrected_gain_low_pct", "corrected_gain_high_pct"]]
    return (
        f"{row['gain_pct']:+.2f} ({low:+.2f} to {high:+.2f}) on a baseline of {baseline_pct:.2f}% "
        f"with {row['train_size']} digits ({row['condition']})"
    )
