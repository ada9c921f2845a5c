"""The `structures` study's figure."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from usps_srm.reporting.drawing import BLUE, RED, can_draw, panels, percent_scale, risk_curves
from usps_srm.reporting.results import Results
from usps_srm.studies.structures.scoring import NAMES


def plot(results: Results) -> Figure:
    by_name = list(results.studies["structures"].groupby("structure", sort=False))
    figure, grid = panels(len(by_name), 3, height=3.5)
    for axes, (name, rows) in zip(grid, by_name, strict=True):
        first, x = rows.iloc[0], np.arange(len(rows))
        risk_curves(axes, x, rows, 100 * rows["c0"], 100 * (1 - 1 / first["classes"]))
        axes.plot(x, rows["validation_error_pct"], "o-", color=BLUE, label="held-out error")
        for flag, column, marker, colour, label in (
            ("picked_by_bound", "guaranteed_risk_pct", "s", RED, "the bound's pick"),
            ("picked_by_validation", "validation_error_pct", "o", BLUE, "validation's pick"),
        ):
            pick = rows[flag].to_numpy()
            ring: dict[str, Any] = {
                "color": colour,
                "mfc": "none",
                "ms": 12,
                "mew": 1.8,
                "clip_on": False,
            }
            axes.plot(x[pick], rows[column][pick], marker, label=label, **ring)
        percent_scale(axes, rows["guaranteed_risk_pct"])
        labels = [f"{element:g}" for element in rows["element"]]
        axes.set_xticks(x, labels, rotation=45 if len("".join(labels)) > 24 else 0)
        task = first["task"] if can_draw([first["task"]], 14) else "two classes"
        axes.set_title(f"{NAMES[str(name)]}: {task}")
        h = f"h from {rows['h'].iloc[0]:.0f} to {rows['h'].iloc[-1]:.0f} ({first['h_kind']})"
        axes.set_xlabel(f"{first['parameter']}\n{h}")
    for axes in grid[::3]:
        axes.set_ylabel("Percent")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure
