"""The `certificates` study's figure."""

from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from usps_srm.reporting.drawing import BLUE, GREEN, INK, RED, blank, is_phone, plain_numbers
from usps_srm.reporting.results import Results
from usps_srm.studies.certificates.findings import KINDS, MACHINES, PICKERS, own_split

AXES = {"hidden": "Hidden units", "gamma": "Weight decay", "sigma": "Blur (pixels)"}
PREMISE = (  # in the picture itself, which may be shown without its page
    "A certificate holds with a chance of 95%, if the training data are independent draws from "
    "the same source as the new data."
)
ABOVE: dict[str, Any] = {"xytext": (0, 6), "textcoords": "offset points", "ha": "center"}
CURVES = {  # by the pick that each makes
    "picked_by_vc_bound": ("guaranteed_risk_pct", RED, "the paper's bound, by a proxy for h"),
    "picked_by_certificate": ("certificate_pct", GREEN, "certificate"),
    "picked_by_validation": ("validation_error_pct", BLUE, "held-out error"),
}


def plot(results: Results) -> Figure:
    splits = list(results.studies["certificates"].groupby("split", sort=False))
    structures = own_split(results.studies["certified_structures"]).groupby("parameter", sort=False)
    counts, heights = [len(splits), len(structures)], np.array([0.9 + 0.55 * len(splits[0][1]), 3])
    shapes = [(count, 1) if is_phone() else (1, count) for count in counts]
    heights *= [rows for rows, _ in shapes]
    figure = blank(heights.sum())
    grid = figure.add_gridspec(2, height_ratios=heights)
    above, below = (figure.add_subfigure(grid[i]) for i in range(2))
    row = above.subplots(*shapes[0], sharey=True, squeeze=False).ravel()
    for axes, (split, rows) in zip(row, splits, strict=True):
        _side_by_side(axes, rows, results.guessing_pct)
        axes.set_title(f"The {split} split")
    above.legend(*row[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    above.supxlabel(fill(PREMISE, 55 if is_phone() else 110), size="small")

    row = below.subplots(*shapes[1], sharey=True)
    for axes, (parameter, rows) in zip(row, structures, strict=True):
        _along_structure(axes, rows)
        axes.set_xlabel(AXES[str(parameter)])
    row[0].set_ylabel("Percent")
    below.legend(*row[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def _side_by_side(axes: Axes, rows: pd.DataFrame, guessing_pct: float) -> None:
    y = np.arange(len(rows))
    axes.axvspan(guessing_pct, 1e4, color="#f8e9e4", zorder=0, label="no better than guessing")
    axes.hlines(y + 0.12, rows["test_low_pct"], rows["test_high_pct"], color=INK)
    axes.plot(rows["test_error_pct"], y + 0.12, "o", c=INK, label="test error, 95% interval")
    for column, marker, colour, label in (
        ("certificate_pct", "<", GREEN, "certificate"),
        ("paper_bound_pct", "s", RED, "the paper's bound, h = weights"),
    ):
        axes.plot(rows[column], y - 0.08, marker, c=colour, ms=7, label=label)
        for height, value in zip(y - 0.08, rows[column], strict=True):
            if pd.notna(value):
                text = f"{value:.2f}" if colour == GREEN else f"{value:.0f}"
                axes.annotate(text, (value, height), color=colour, size=8.5, **ABOVE)
    axes.set_xscale("symlog", linthresh=1, linscale=0.5)
    axes.set_xticks([0, 1, 3, 10, 30, 100, 300, 1000])
    plain_numbers(axes.xaxis)
    widest = 1.6 * max(100, rows["paper_bound_pct"].max())
    axes.set(xlim=(0, widest), ylim=(len(y) - 0.5, -0.7), xlabel="Error rate (%)")
    names = [fill(f"{KINDS[r.kind].name}: {MACHINES[r.machine]}", 34) for r in rows.itertuples()]
    axes.set_yticks(y, names)


def _along_structure(axes: Axes, rows: pd.DataFrame) -> None:
    x = np.arange(len(rows))
    for pick in PICKERS:
        column, colour, label = CURVES[pick]
        axes.plot(x, rows[column], "o-", c=colour, label=label)
        axes.plot(x[rows[pick]], rows[column][rows[pick]], "o", c=colour, mfc="none", ms=12)
    axes.plot(x, rows["test_error_pct"], "o-", c=INK, label="test error")
    axes.plot([], [], "o", c=INK, mfc="none", ms=12, label="its pick")
    axes.set_yscale("symlog", linthresh=1, linscale=0.5)
    axes.set_yticks([0, 1, 3, 10, 30, 100, 300])
    plain_numbers(axes.yaxis)
    axes.set_xticks(x, [f"{element:g}" for element in rows["element"]])
