"""The `local` study's figure."""

import numpy as np
from matplotlib.figure import Figure

from usps_srm.reporting.drawing import GREEN, INK, ORANGE, RED, panels
from usps_srm.reporting.results import Results

LIGHT_BLUE = "#8fc9ee"  # apart from the ink in grey too


def plot(results: Results) -> Figure:
    sizes, criteria = results.studies["local_tradeoff"], results.studies["local_criteria"]
    figure, (tradeoff, choice) = panels(2, 2, height=4)
    sizes = sizes[~sizes["is_chosen"]]
    k, risks = sizes["neighbours"], sizes["guaranteed_risk_pct"]
    tradeoff.plot(k, risks, "o-", c=RED, lw=2.5, label="guaranteed risk: the sum")
    tradeoff.plot(k, sizes["confidence_pct"], "--", c=ORANGE, label="confidence term")
    tradeoff.plot(k, sizes["train_error_pct"], "^-", c=GREEN, label="training error in the ball")
    tradeoff.plot(k, sizes["test_error_pct"], "s:", c=INK, label="test error at its centre")
    tradeoff.plot(k[risks.idxmin()], risks.min(), "o", c=RED, mfc="none", ms=13, label="minimum")
    tradeoff.set_xscale("log")
    tradeoff.set_xticks(k, [f"{size:.0f}" for size in k])
    tradeoff.set_xticks([], minor=True)
    tradeoff.set(title="The rigorous local bound", xlabel="Neighbours in each ball")
    tradeoff.set(ylabel="Error rate (%)", ylim=(0, 1.45 * risks.max()))
    tradeoff.legend(loc="upper right")

    y = np.arange(len(criteria))
    held_out = results.held_out_errors("local_srm_pointwise", "criterion")
    bars = (
        (-0.2, INK, "test error", criteria["test_error_pct"]),
        (0.2, LIGHT_BLUE, "held-out error", criteria["criterion"].map(held_out)),
    )
    for offset, colour, label, errors in bars[: 2 if held_out else 1]:
        drawn = choice.barh(y + offset, errors, 0.38, color=colour, label=label)
        choice.bar_label(drawn, fmt="{:.2f}", padding=3)
    choice.set_yticks(y, criteria["criterion"])
    choice.set(title="A choice for each digit, by criterion", xlabel="Error (%)")
    choice.margins(x=0.15)
    choice.set(xlim=(0, None), ylim=(len(y) - 0.4, -1))
    choice.legend(loc="upper left", ncols=2)
    return figure
