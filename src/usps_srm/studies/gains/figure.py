"""The `gains` study's figure: curves if one number varies, else a row for each condition."""

from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from usps_srm.reporting.drawing import INK, is_phone, method_lines, panels, plain_numbers
from usps_srm.reporting.results import Results

# Each panel's label, and its columns: the middle and both ends.
ERRORS = "Test error (%), with its 95% interval", "error_pct", "ci_low_pct", "ci_high_pct"
GAINS = (
    "Gain (points), corrected interval",
    "gain_pct",
    "corrected_gain_low_pct",
    "corrected_gain_high_pct",
)
WIDE_RANGE = 8  # greatest over least, from which an axis is logarithmic


def plot(results: Results) -> Figure:
    table = results.studies["gains"]
    shown = [ERRORS, GAINS] if table["gain_pct"].notna().any() else [ERRORS]
    is_numeric = table["value"].notna().all()
    height = 3.8 if is_numeric else 1 + 0.12 * len(table) + 0.3 * table["condition"].nunique()
    figure, row = panels(len(shown), len(shown), height)
    for axes, (label, *columns) in zip(row, shown, strict=True):
        (_curves if is_numeric else _categories)(axes, table, label, columns)
    if len(row) > 1:
        (row[1].axhline if is_numeric else row[1].axvline)(0, color=INK, lw=0.8)
        row[1].set_title(f"Against {table['baseline'].iloc[0]}")
        row[1].tick_params(labelleft=bool(is_numeric) or is_phone())
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def _curves(axes: Axes, table: pd.DataFrame, label: str, columns: list[str]) -> None:
    lines, values = method_lines(table["method"]), table["value"].unique()
    for method, rows in table.sort_values("value", kind="stable").groupby("method", sort=False):
        middle, low, high = (rows[column] for column in columns)
        line = lines[str(method)]
        axes.plot(rows["value"], middle, marker="o", **line)
        axes.fill_between(rows["value"], low, high, color=line["color"], alpha=0.12, lw=0)
    if values.max() >= WIDE_RANGE * values.min() > 0:
        axes.set_xscale("log")
    axes.set(xticks=values, xlabel=table["varies"].iloc[0], ylabel=label)
    plain_numbers(axes.xaxis)


def _categories(axes: Axes, table: pd.DataFrame, label: str, columns: list[str]) -> None:
    places, conditions = pd.factorize(table["condition"])
    lines, methods = method_lines(table["method"]), table["method"].unique()
    for i, method in enumerate(methods):
        own = (table["method"] == method).to_numpy()
        middle, low, high = (table[column][own] for column in columns)
        y = places[own] + 0.7 * ((i + 0.5) / len(methods) - 0.5)
        axes.hlines(y, low, high, color=lines[method]["color"], ls=lines[method]["ls"], lw=1.2)
        axes.plot(middle, y, "o", color=lines[method]["color"], label=method)
    axes.set_yticks(np.arange(len(conditions)), [fill(name, 28) for name in conditions])
    axes.set(xlabel=label, ylim=(len(conditions) - 0.5, -0.5))
