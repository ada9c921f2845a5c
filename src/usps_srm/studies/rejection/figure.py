"""The `rejection` study's figure."""

from matplotlib.figure import Figure

from usps_srm.protocol.published import REJECTION_PCT
from usps_srm.reporting.drawing import GREY, RED, method_lines, panels
from usps_srm.reporting.results import Results

MOST_REJECTED_PCT = 40  # the part of the curves that is drawn


def plot(results: Results) -> Figure:
    figure, [axes] = panels(1, 1, height=4)
    lines = method_lines(results.methods)
    curves = results.studies["rejection"]
    for method in results.methods:
        curve = curves[curves["method"] == method]
        axes.plot(curve["rejected_pct"], curve["error_pct"], **lines[method])
    target = results.studies["rejection_needed"]["target_pct"].iloc[0]
    axes.axhline(target, color=GREY, ls=":", label=f"{target:g}% error")
    if results.is_usps:
        axes.plot(REJECTION_PCT, target, "*", c=RED, ms=13, label="Drucker et al. 1992")
    axes.set(xlim=(0, MOST_REJECTED_PCT), xlabel="Test digits rejected, least sure first (%)")
    drawn = curves["error_pct"][curves["rejected_pct"] <= MOST_REJECTED_PCT]
    axes.set(ylim=(0, 1.05 * max(target, drawn.max())), ylabel="Error on the rest (%)")
    figure.legend(loc="outside right upper")
    return figure
