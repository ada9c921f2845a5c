"""The `convergence` study's figure."""

from matplotlib.figure import Figure

from usps_srm.reporting.drawing import BLUE, GREEN, GREY, ORANGE, RED, panels, plain_numbers
from usps_srm.reporting.results import Results


def plot(results: Results) -> Figure:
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
