"""What all figures share: their look, and how they are saved."""

import io
import math
from collections.abc import Callable, Iterable
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from PIL import Image

from usps_srm.planning.methods import BUILT_IN
from usps_srm.reporting.results import Results
from usps_srm.storage import replacing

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
    full_colour = io.BytesIO()
    with matplotlib.style.context(["default", STYLE]):
        plot(results).savefig(full_colour, format="png")
    # A palette makes the file a third of the size, and reference figures are committed.
    image = Image.open(full_colour).convert("RGB").quantize(256)
    with replacing(path) as scratch:
        image.save(scratch)


def panels(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    """`height` is that of one row."""
    rows = max(1, math.ceil(count / columns))
    figure = Figure(figsize=(WIDTH, rows * height + 0.4))
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[i]) for i in range(count)]


def method_lines(methods: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A built-in method looks the same in every figure and run."""
    looks = cycle({"color": c, "ls": ls} for ls in ("-", "--", ":") for c in LINE_COLOURS)
    in_order = dict.fromkeys([*BUILT_IN, *methods])
    return {name: look | {"label": name} for name, look in zip(in_order, looks, strict=False)}


def plain_numbers(*axes: Axis) -> None:
    """For logarithmic axes, whose usual labels are written as mathematics."""
    for axis in axes:
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter("")


def shorten(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else f"{text[: most - 1]}…"
