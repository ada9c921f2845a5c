"""The picture of structural risk minimisation, for a user's own structure."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from usps_srm.guarantees.certificate import rounded_up

DARK, LIGHT, INK = "#0b5d91", "#fbe0ad", "#222"  # far apart in lightness, for print in grey
MOST_TICKS = 20

Style = dict[str, Any]


def draw_structure(results: pd.DataFrame, best: int, is_rigorous: bool, ax: Axes | None) -> Axes:
    """Stacked bars, so that the two terms can be seen to add up. `results` is `results_`."""
    if ax is None:
        ax = plt.subplots(figsize=(7.5, 4.4), layout="constrained")[1]
    x, percent = np.arange(len(results)), 100 * results.drop(columns="params")
    train, risk = percent["train_error"], percent["guaranteed_risk"]
    bound = "Guaranteed risk" if is_rigorous else "Estimated bound"
    bars: Style = {"width": 0.7, "edgecolor": INK, "linewidth": 0.5}
    term = percent["confidence_term"]
    keys = [
        *ax.plot(x, risk, "o-", color=INK, markersize=4, label=f"{bound}: the sum of the two bars"),
        ax.bar(x, term, bottom=train, color=LIGHT, label="Confidence term", **bars),
        ax.bar(x, train, color=DARK, label="Training error", **bars),
    ]
    if "held_out_error" in percent:
        dots: Style = {"color": "white", "markeredgecolor": INK, "markersize": 5}
        keys += ax.plot(x, percent["held_out_error"], "D", label="Held-out error", **dots)
    if risk.max() > 100:
        line: Style = {"color": INK, "linestyle": ":", "linewidth": 1}
        keys.append(ax.axhline(100, label="Above 100%, a bound says nothing", **line))
    ax.annotate(
        f"Minimum\n{rounded_up(risk[best] / 100)}%",
        (best, risk[best]),
        xytext=(0, 26),
        textcoords="offset points",
        ha="center",
        fontweight="bold",
        arrowprops={"arrowstyle": "-|>", "color": INK, "shrinkB": 4},
    )
    ax.set(ylim=(0, 1.3 * max(risk.max(), train.max())), ylabel="Error rate (%)")
    ax.legend(handles=keys, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    ax.spines[["top", "right"]].set_visible(False)
    _name_candidates(ax, list(results["params"]), best)
    return ax


def _name_candidates(ax: Axes, grid: list[dict], best: int) -> None:
    """By the hyperparameters that differ between them. In a long grid, only some are named."""
    names = list(dict.fromkeys(name for params in grid for name in params))
    names = [name for name in names if len({_text(p, name) for p in grid}) > 1] or names
    step = -(-len(grid) // MOST_TICKS)
    ticks = range(best % step, len(grid), step)
    texts = [", ".join(_text(grid[tick], name) for name in names) for tick in ticks]
    is_crowded = max(map(len, texts)) * len(texts) > 70
    slant: Style = {"rotation": 40, "ha": "right"} if is_crowded else {}
    ax.set_xticks(ticks, texts, parse_math=False, **slant)
    ax.set_xlabel(", ".join(names), parse_math=False)


def _text(params: dict, name: str) -> str:
    value = params.get(name, "-")
    return f"{value:.3g}" if isinstance(value, float) else str(value)
