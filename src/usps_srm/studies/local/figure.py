"""The `local` study's figure."""

import numpy as np
from matplotlib.figure import Figure

from usps_srm.reporting.drawing import BLUE, INK, panels, percent_scale, risk_curves
from usps_srm.reporting.results import Results


def plot(results: Results) -> Figure:
    sizes, criteria = results.studies["local_tradeoff"], results.studies["local_criteria"]
    figure, (tradeoff, choice) = panels(2, 2, height=4)
    k, decay = sizes["neighbours"], sizes["decay"].iloc[0]
    risk_curves(tradeoff, k, sizes, sizes["confidence_pct"], results.guessing_pct)
    held_out = results.held_out_errors("local_srm", "neighbours", decay=decay)
    if held_out:
        tradeoff.plot(
            *zip(*sorted(held_out.items()), strict=True), "o-", c=BLUE, label="held-out error"
        )
    percent_scale(tradeoff, sizes["guaranteed_risk_pct"])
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
