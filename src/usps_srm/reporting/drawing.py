"""What all figures share: their look, and how they are saved."""

from __future__ import annotations

import io
import math
from collections.abc import Callable, Iterable
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from usps_srm.planning.registry import built_in_methods
from usps_srm.reporting.results import Results
from usps_srm.storage import replacing

if TYPE_CHECKING:  # planning imports every study, so matplotlib waits until something is drawn
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

WIDTH = 10  # inches, which the page shows at about 100 pixels each
BLUE, ORANGE, GREEN, RED, GREY, INK = "#0072b2", "#e69f00", "#009e73", "#c8401e", "#777", "#222"
LINE_COLOURS = (INK, ORANGE, GREEN, "#cc79a7", BLUE, "#56b4e9", "#8c564b", "#999933", GREY, RED)
STYLE = {
    "text.parse_math": False,  # a user's label may hold dollar signs
    "savefig.dpi": 140,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.hspace": 0.05,
    "font.size": 9.5,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#ebebeb",
    "legend.frameon": False,
    "lines.markersize": 4,
}


def draw(path: Path, plot: Callable[[Results], Figure], results: Results) -> None:
    import matplotlib.style
    from PIL import Image

    full_colour = io.BytesIO()
    with matplotlib.style.context(["default", STYLE]):
        plot(results).savefig(full_colour, format="png")
    # A palette makes the file a third of the size, and reference figures are committed.
    image = Image.open(full_colour).convert("RGB").quantize(256)
    with replacing(path) as scratch:
        image.save(scratch)


def panels(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    """`height` is that of one row."""
    from matplotlib.figure import Figure

    rows = max(1, math.ceil(count / columns))
    figure = Figure(figsize=(WIDTH, rows * height + 0.4))
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[i]) for i in range(count)]


def method_lines(methods: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A built-in method looks the same in every figure and run."""
    looks = cycle({"color": c, "ls": ls} for ls in ("-", "--", ":") for c in LINE_COLOURS)
    in_order = dict.fromkeys([*built_in_methods(), *methods])
    return {name: look | {"label": name} for name, look in zip(in_order, looks, strict=False)}


def plain_numbers(*axes: Axis) -> None:
    """For logarithmic axes, whose usual labels are written as mathematics."""
    for axis in axes:
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")


def shorten(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 1]}…"


def risk_curves(
    axes: Axes, x: np.ndarray, rows: pd.DataFrame, confidence: pd.Series, guessing: float
) -> None:
    axes.axhspan(guessing, 1e9, color="#f8e9e4", zorder=0, label="no better than guessing")
    axes.plot(x, rows["guaranteed_risk_pct"], "o-", color=RED, label="guaranteed risk")
    axes.plot(x, confidence, "--", color=ORANGE, label="confidence term")
    axes.plot(x, rows["train_error_pct"], "o-", color=GREEN, label="training error")
    axes.plot(x, rows["test_error_pct"], "o-", color=INK, label="test error")


def percent_scale(axes: Axes, highest: pd.Series) -> None:
    """Logarithmic above 1%, so that a bound of 200% and an error of 0 share a panel."""
    axes.set_yscale("symlog", linthresh=1, linscale=0.5)
    axes.set_yticks([0, 1, 3, 10, 30, 100, 300, 1000])
    plain_numbers(axes.yaxis)
    axes.set_ylim(-0.1, 1.4 * max(100, highest.max()))
