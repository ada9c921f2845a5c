"""The figures that every run has."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from usps_srm.protocol.published import HUMAN_PCT
from usps_srm.protocol.table_text import HEADINGS
from usps_srm.reporting.drawing import (
    BLUE,
    GREEN,
    GREY,
    INK,
    RED,
    can_draw,
    is_phone,
    method_lines,
    panels,
    shorten,
)
from usps_srm.reporting.results import Results, mistakes

MOST_CLASSES = 12  # whose counts stay legible in a confusion matrix


def error_table(results: Results) -> Figure:
    table = results.table
    y = np.arange(len(table)) + table["family"].factorize()[0]  # a gap before each family
    figure, [axes] = panels(1, 1, height=1.1 + 0.3 * y.max())
    axes.hlines(y, table["ci_low_pct"], table["ci_high_pct"], color=BLUE, label="95% interval")
    axes.plot(table["error_pct"], y, "o", color=BLUE, ms=7, label="ours, mean over seeds")
    on_row: dict[str, Any] = {"xycoords": axes.get_yaxis_transform(), "va": "center"}
    for row, height in zip(table.itertuples(), y, strict=True):
        axes.annotate(f"{row.error_pct:.2f}%", (1.01, height), color=BLUE, **on_row)
    if table["paper_pct"].notna().any():
        axes.plot(table["paper_pct"], y, "D", color=RED, mfc="none", ms=7, mew=1.6, label="paper")
    if results.is_usps:
        axes.axvline(HUMAN_PCT, color=GREEN, ls="--", label=f"people, {HUMAN_PCT}%")
    for family, first in zip(*np.unique(table["family"], return_index=True), strict=True):
        if first:
            axes.axhline(y[first] - 1.3, color=GREY, lw=0.6)
            place = (0.005, y[first] - 0.85)
            axes.annotate(HEADINGS[family], place, color=GREY, style="italic", **on_row)
    axes.set_yticks(y, [shorten(method, 28) for method in table.index])
    axes.set(xlim=(0, None), ylim=(y.max() + 0.7, -0.7), xlabel="Test error (%): lower is better")
    figure.legend(loc="outside upper center", ncols=4)
    return figure


def learning_curves(results: Results) -> Figure:
    """Of each method's chosen candidate, as means over the folds."""
    titles = {
        "train_loss": "Training loss",
        "held_out_loss": "Held-out loss",
        "held_out_error_pct": "Held-out error (%)",
    }
    curves = results.learning_curves
    if not curves:
        figure, _ = panels(0, 1, height=0)
        figure.text(0.5, 0.5, "None of these methods trains in passes.", ha="center", va="center")
        return figure
    figure, row = panels(len(titles), len(titles), height=3.2)
    lines = method_lines(results.methods)
    for axes, (name, title) in zip(row, titles.items(), strict=True):
        for method, own in curves.items():
            axes.plot(range(1, len(own[name]) + 1), own[name], marker=".", **lines[method])
        # The first passes would flatten the rest of the curve.
        settled = max(max(own[name][len(own[name]) // 6 :]) for own in curves.values())
        axes.set(title=title, xlabel="Pass over the training digits", ylim=(0, 1.1 * settled or 1))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def class_marks(classes: list[str]) -> list[str]:
    """The labels themselves, or else numbers, to which the page gives the key."""
    return classes if can_draw(classes) else [f"#{i + 1}" for i in range(len(classes))]


def confusion(results: Results) -> Figure:
    """The first seed's errors, among the classes that are most often part of one."""
    counts = {method: mistakes(scored) for method, scored in results.methods.items()}
    total = np.sum(list(counts.values()), axis=0)
    shown = np.sort(np.argsort(-(total + total.T).sum(axis=0), kind="stable")[:MOST_CLASSES])
    names = [class_marks(results.data.classes)[c] for c in shown]
    is_long = max(map(len, names)) > 2
    columns = 3 if is_long or len(counts) <= 3 else 4
    on_phone = 1 if is_long else 2
    height = 4.4 / on_phone if is_phone() else 10 / columns
    figure, grid = panels(len(counts), columns, height, on_phone)
    darkest = max(4, *(own[np.ix_(shown, shown)].max() for own in counts.values()))
    for axes, (method, own) in zip(grid, counts.items(), strict=True):
        matrix = own[np.ix_(shown, shown)]
        axes.set_facecolor("#e4e4e4")
        off_diagonal = np.ma.masked_where(np.eye(len(shown), dtype=bool), matrix)
        axes.imshow(off_diagonal, cmap="Blues", vmin=0, vmax=darkest, interpolation="nearest")
        for label, answer in np.argwhere(matrix):
            count = matrix[label, answer]
            colour = "white" if count > 0.55 * darkest else INK
            axes.text(answer, label, str(count), ha="center", va="center", size=7.5, color=colour)
        axes.set_xticks(range(len(shown)), names, rotation=90 if is_long else 0)
        axes.set_yticks(range(len(shown)), names)
        axes.set_title(f"{shorten(method, 22)} ({own.sum()})")
        axes.tick_params(length=0, labelsize=8)
        axes.spines[:].set_visible(False)
        axes.grid(False)
    title = "Errors of the first seed: true class down, answer across, all errors in brackets"
    if len(shown) < len(total):
        title += f". The {len(shown)} most confused of {len(total)} classes"
    figure.suptitle(title, size=10)
    return figure
