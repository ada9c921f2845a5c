"""The error that is left when a method may refuse the digits that it is least sure of.

It is read off the test digits after the fact: no threshold was fixed beforehand.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from usps_srm.common.storage import write_table
from usps_srm.protocol.published import REJECTION_PCT
from usps_srm.protocol.scored import Scored
from usps_srm.reporting.drawing import GREY, RED, method_lines, panels
from usps_srm.reporting.results import Results
from usps_srm.reporting.study import Study
from usps_srm.runs.folder import Run
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLES = {"curves": "studies/rejection.csv", "needed": "studies/rejection_needed.csv"}
TARGET_PCT = 1.0
CURVE_POINTS = 200
MOST_REJECTED_PCT = 40  # the part of the curves that is drawn


def steps(plan: Plan) -> list[Step]:
    return [
        Step(
            study_rejection,
            inputs=lambda: {"results": plan.result_files()},
            settings={"methods": plan.config.methods},
            outputs={name: plan.run.folder / table for name, table in TABLES.items()},
        )
    ]


def study_rejection(folder: Path, methods: list[str], curves: Path, needed: Path) -> None:
    tables = rejection_tables([Run(folder).scored(method) for method in methods])
    for path, table in zip((curves, needed), tables, strict=True):
        write_table(path, table, decimals=4)


def error_after_rejecting(wrong: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """(seeds, n) -> (n,): entry j is the error among the rest when the j least sure are refused.

    It is the mean over seeds. Equally sure digits are refused in random order, on average.
    """
    errors_left = []
    for own_wrong, own_confidence in zip(wrong, confidence, strict=True):
        _, group, counts = np.unique(own_confidence, return_inverse=True, return_counts=True)
        least_sure_first = np.repeat(np.bincount(group, own_wrong) / counts, counts)
        errors_left.append(least_sure_first[::-1].cumsum()[::-1])
    return np.mean(errors_left, axis=0) / np.arange(wrong.shape[1], 0, -1)


def rejection_tables(methods: list[Scored]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each method's curve, and the least rejection that meets the target, if any does."""
    curves, needed = [], []
    for scored in methods:
        error = 100 * error_after_rejecting(scored.wrong, scored.confidence)
        n = len(error)
        curve = pd.DataFrame(
            {"method": scored.method, "rejected_pct": 100 * np.arange(n) / n, "error_pct": error}
        )
        curves.append(curve.iloc[np.unique(np.arange(CURVE_POINTS) * n // CURVE_POINTS)])
        enough = curve["rejected_pct"][error.round(9) <= TARGET_PCT]
        needed.append(
            {"method": scored.method, "target_pct": TARGET_PCT, "rejected_pct": enough.min()}
        )
    return pd.concat(curves), pd.DataFrame(needed)


def plot(results: Results) -> "Figure":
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


SECTION = """
{% set needed = studies.rejection_needed | rows %}
<p>A method may refuse the digits that it is least sure of: those whose best two scores are closest.
<b>These figures are read off the test digits after the fact</b>, so a threshold fixed beforehand
may do worse.
A curve runs flat where a method is equally sure of all the digits that are left.
{% if results.is_usps %}
Drucker, Schapire and Simard (1992) report that the network had to reject {{ published.REJECTION_PCT
}}% to reach 1% error.
{% endif %}</p>
{{ figure }}
<table>
<thead><tr><th>Method</th><th class="n">Rejection needed for {{ needed[0].target_pct | number("g")
}}% error</th></tr></thead>
<tbody>
{% for row in needed %}
<tr><td><code>{{ row.method }}</code></td>
<td class="n">{{ "never reached" if row.rejected_pct is none else "%.1f%%" % row.rejected_pct
}}</td></tr>
{% endfor %}
</tbody>
</table>
"""

STUDY = Study(
    title="Rejection",
    steps=steps,
    tables=tuple(TABLES.values()),
    figure="rejection",
    plot=plot,
    caption="The error that is left when each method refuses the digits it is least sure of. It "
    "is read off the test digits after the fact.",
    section=SECTION,
)
