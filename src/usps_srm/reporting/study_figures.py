"""One figure for each study."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from usps_srm.reporting.drawing import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    RED,
    method_lines,
    panels,
    plain_numbers,
    shorten,
)
from usps_srm.reporting.results import PUBLISHED_REJECTION_PCT, STRUCTURE_NAMES, Results

MOST_REJECTED_PCT = 40  # the part of the curves that is drawn


def convergence(results: Results) -> Figure:
    table = results.studies["convergence"]
    figure, (risks, bounds) = panels(2, 2, height=3.2)
    risks.plot("n", "true_risk_pct", "o-", data=table, color=BLUE, label="true risk")
    risks.plot("n", "empirical_risk_pct", "o-", data=table, color=GREEN, label="training error")
    risks.axhline(table["best_risk_pct"].iloc[0], color=GREY, ls=":", label="best possible rule")
    risks.set(title="The rule of least training error", ylabel="Error (%)", ylim=(0, None))
    for column, colour, label in (
        ("c0_pct", RED, "C0, equation 7"),
        ("c1_pct", ORANGE, "C1, equation 11"),
        ("largest_deviation_q95_pct", BLUE, "largest gap seen, 95th percentile"),
    ):
        bounds.plot(table["n"], table[column], "o-", color=colour, label=label)
    bounds.set(
        title="The gap between true risk and training error",
        ylabel="Percentage points",
        yscale="log",
    )
    for axes in (risks, bounds):
        axes.set(xscale="log", xlabel="Training examples")
        axes.legend()
    plain_numbers(risks.xaxis, bounds.xaxis, bounds.yaxis)
    return figure


def capacity(results: Results) -> Figure:
    examples = dict(list(results.studies["shattering"].groupby("example")))
    figure, (plain, margin, measured) = panels(3, 3, height=3.2)

    points = examples["general_position"]
    plain.plot(points["dimension"], points["dimension"] + 1, color=GREY, ls=":", label="n + 1")
    plain.plot(points["dimension"], points["h"], "o", color=BLUE, ms=7, label="most shattered")
    plain.set(title="Linear rules", xlabel="Dimensions n", ylabel="VC dimension h")
    plain.set_xticks(points["dimension"])

    for name, colour in (("simplex", BLUE), ("triangle", ORANGE)):
        rows = examples[name]
        label = f"{name}, {rows['points'].iloc[0]} points"
        margin.plot(rows["margin"], rows["h"], "o", color=colour, label=label)
        margin.plot(rows["margin"], rows["h_bound"], color=colour, ls=":", label="its bound")
    margin.set(title="Linear rules with a margin", xlabel="Margin", ylim=(0, None))

    machines = results.studies["measured_vc"].drop_duplicates("machine")
    y = np.arange(len(machines))
    measured.barh(y - 0.2, machines["true_h"], 0.4, color="#bbb", label="known")
    measured.barh(y + 0.2, machines["measured_h"], 0.4, color=BLUE, label="measured")
    measured.set_yticks(y, machines["machine"])
    measured.set(title="h measured by fitting noise", xlabel="VC dimension h", ylim=(len(y), -1))
    for axes in (plain, margin):
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    for axes in (plain, margin, measured):
        axes.legend(fontsize=8.5)
    return figure


def structures(results: Results) -> Figure:
    by_name = list(results.studies["structures"].groupby("structure", sort=False))
    figure, grid = panels(len(by_name), 3, height=3.5)
    for axes, (name, rows) in zip(grid, by_name, strict=True):
        first, x = rows.iloc[0], np.arange(len(rows))
        _risk_curves(axes, x, rows, 100 * rows["c0"], 100 * (1 - 1 / first["classes"]))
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
        _percent_scale(axes, rows["guaranteed_risk_pct"])
        labels = [f"{element:g}" for element in rows["element"]]
        axes.set_xticks(x, labels, rotation=45 if len("".join(labels)) > 24 else 0)
        task = shorten(first["task"], 14)
        axes.set_title(f"{STRUCTURE_NAMES[str(name)]}: {task}")
        h = f"h from {rows['h'].iloc[0]:.0f} to {rows['h'].iloc[-1]:.0f} ({first['h_kind']})"
        axes.set_xlabel(f"{first['parameter']}\n{h}")
    for axes in grid[::3]:
        axes.set_ylabel("Percent")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def local_tradeoff(results: Results) -> Figure:
    sizes, criteria = results.studies["local_tradeoff"], results.studies["local_criteria"]
    figure, (tradeoff, choice) = panels(2, 2, height=4)
    k, decay = sizes["neighbours"], sizes["decay"].iloc[0]
    _risk_curves(tradeoff, k, sizes, sizes["confidence_pct"], results.guessing_pct)
    held_out = results.held_out_errors("local_srm", "neighbours", decay=decay)
    if held_out:
        tradeoff.plot(
            *zip(*sorted(held_out.items()), strict=True), "o-", c=BLUE, label="held-out error"
        )
    _percent_scale(tradeoff, sizes["guaranteed_risk_pct"])
    tradeoff.set_xscale("log")
    tradeoff.set_xticks(k, [str(size) for size in k], rotation=90)
    tradeoff.set_xticks([], minor=True)
    tradeoff.set(title=f"One size for all digits (decay {decay:g})", ylabel="Percent")
    tradeoff.set_xlabel("Neighbours in each fit")

    y = np.arange(len(criteria))
    held_out = results.held_out_errors("local_srm_pointwise", "criterion")
    bars = {INK: criteria["test_error_pct"], BLUE: criteria["criterion"].map(held_out)}
    for offset, (colour, errors) in zip((-0.2, 0.2), bars.items(), strict=True):
        drawn = choice.barh(y + offset, errors, 0.38, color=colour)
        choice.bar_label(drawn, fmt="{:.2f}", padding=3)
    choice.set_yticks(y, criteria["criterion"])
    choice.set(title="A choice for each digit, by criterion", xlabel="Error (%)")
    choice.margins(x=0.15)
    choice.set(xlim=(0, None), ylim=(len(y) - 0.4, -0.6))
    figure.legend(*tradeoff.get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure


def rejection(results: Results) -> Figure:
    figure, [axes] = panels(1, 1, height=4)
    lines = method_lines(results.methods)
    curves = results.studies["rejection"]
    for method in results.methods:
        curve = curves[curves["method"] == method]
        axes.plot(curve["rejected_pct"], curve["error_pct"], **lines[method])
    target = results.studies["rejection_needed"]["target_pct"].iloc[0]
    axes.axhline(target, color=GREY, ls=":", label=f"{target:g}% error")
    if results.is_usps:
        axes.plot(PUBLISHED_REJECTION_PCT, target, "*", c=RED, ms=13, label="Drucker et al. 1992")
    axes.set(xlim=(0, MOST_REJECTED_PCT), xlabel="Test digits rejected, least sure first (%)")
    drawn = curves["error_pct"][curves["rejected_pct"] <= MOST_REJECTED_PCT]
    axes.set(ylim=(0, 1.05 * max(target, drawn.max())), ylabel="Error on the rest (%)")
    figure.legend(loc="outside right upper")
    return figure


def _risk_curves(
    axes: Axes, x: np.ndarray, rows: pd.DataFrame, confidence: pd.Series, guessing: float
) -> None:
    axes.axhspan(guessing, 1e9, color="#f8e9e4", zorder=0, label="no better than guessing")
    axes.plot(x, rows["guaranteed_risk_pct"], "o-", color=RED, label="guaranteed risk")
    axes.plot(x, confidence, "--", color=ORANGE, label="confidence term")
    axes.plot(x, rows["train_error_pct"], "o-", color=GREEN, label="training error")
    axes.plot(x, rows["test_error_pct"], "o-", color=INK, label="test error")


def _percent_scale(axes: Axes, highest: pd.Series) -> None:
    """Logarithmic above 1%, so that a bound of 200% and an error of 0 share a panel."""
    axes.set_yscale("symlog", linthresh=1, linscale=0.5)
    axes.set_yticks([0, 1, 3, 10, 30, 100, 300, 1000])
    plain_numbers(axes.yaxis)
    axes.set_ylim(-0.1, 1.4 * max(100, highest.max()))


PLOTS = {
    plot.__name__: plot for plot in (convergence, capacity, structures, local_tradeoff, rejection)
}
