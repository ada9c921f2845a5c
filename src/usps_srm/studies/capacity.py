"""Section 5 and the notes: h found by shattering and by measurement, beside its formula."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from usps_srm.common.storage import write_table
from usps_srm.reporting.drawing import BLUE, GREY, ORANGE, legend_below, panels
from usps_srm.reporting.findings import Finding, holds
from usps_srm.reporting.results import Results
from usps_srm.reporting.study import Study
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLES = {"shattering": "studies/shattering.csv", "measured_vc": "studies/measured_vc.csv"}


def steps(plan: Plan) -> list[Step]:
    outputs = {name: plan.run.folder / table for name, table in TABLES.items()}
    repeats = 20 if plan.is_quick else 100
    return [Step(study_capacity, settings={"repeats": repeats}, outputs=outputs, seconds=10)]


def study_capacity(repeats: int, shattering: Path, measured_vc: Path) -> None:
    from usps_srm.measurements.capacity import measured_vc_table, shattering_table

    write_table(shattering, shattering_table())
    write_table(measured_vc, measured_vc_table(repeats))


def plot(results: Results) -> "Figure":
    examples = dict(list(results.studies["shattering"].groupby("example")))
    figure, (plain, margin, measured) = panels(3, 3, height=3.9)

    points = examples["general_position"]
    plain.plot(points["dimension"], points["dimension"] + 1, color=GREY, ls=":", label="n + 1")
    plain.plot(points["dimension"], points["h"], "o", color=BLUE, ms=7, label="most shattered")
    plain.set(title="Linear rules", xlabel="Dimensions n", ylabel="VC dimension h")
    plain.set_xticks(points["dimension"])

    for name, colour in (("simplex", BLUE), ("triangle", ORANGE)):
        rows = examples[name]
        label = f"{name}, {rows['points'].iloc[0]} points"
        margin.plot(rows["margin"], rows["h"], "o", color=colour, label=label)
        margin.plot(rows["margin"], rows["h_bound"], color=colour, ls=":", label="its bound")
    margin.set(title="Linear rules with a margin", xlabel="Margin", ylim=(0, None))

    machines = results.studies["measured_vc"].drop_duplicates("machine")
    y = np.arange(len(machines))
    measured.barh(y - 0.2, machines["true_h"], 0.4, color="#bbb", label="known")
    measured.barh(y + 0.2, machines["measured_h"], 0.4, color=BLUE, label="measured")
    measured.set_yticks(y, machines["machine"])
    measured.set(
        title="h measured by fitting noise", xlabel="VC dimension h", ylim=(len(y) - 0.5, -0.5)
    )
    for axes in (plain, margin):
        axes.locator_params("y", integer=True)
    for axes in (plain, margin, measured):
        legend_below(axes)
    return figure


def findings(results: Results) -> Iterator[Finding]:
    def listed(values: pd.Series) -> str:
        return ", ".join(map(str, values))

    table = results.studies["shattering"]
    plain = table[table["example"] == "general_position"]
    yield Finding(
        "Linear rules in n dimensions have a capacity (VC dimension) of n + 1.",
        "section 5",
        f"Trying every labelling gives {listed(plain['h'])} for n = {listed(plain['dimension'])}.",
        *holds(*(plain["h"] == plain["dimension"] + 1)),
        section="capacity",
    )
    triangle = table[table["example"] == "triangle"]["h"]
    within = table["h"] <= table["h_bound"]
    yield Finding(
        "A wider margin lowers the capacity.",
        "lecture notes on margins",
        f"As the margin widens, three points give h = {listed(triangle.drop_duplicates())}. The "
        f"radius-margin bound holds in {within.sum()} of {len(within)} cases.",
        *holds(triangle.is_monotonic_decreasing and triangle.nunique() > 1, within.all()),
        section="capacity",
    )


SECTION = """
{% set ratio = studies.measured_vc.measured_h / studies.measured_vc.true_h %}
<p>Rules <i>shatter</i> some points if they can give them every possible labelling. The most points
that they can shatter is their <i>VC dimension</i>, the capacity <i>h</i> in the bounds. Left and
middle: <i>h</i> found by trying every labelling. Right: <i>h</i> estimated from how well a linear
machine fits random labels, which here gives {{ ratio.min() | number }} to {{ ratio.max() | number
}} times the known value.</p>
{{ figure }}
"""

STUDY = Study(
    title="Capacity",
    steps=steps,
    tables=tuple(TABLES.values()),
    figure="capacity",
    plot=plot,
    caption="Section 5: the VC dimension of linear rules, found by trying every labelling with "
    "and without a margin, and measured by fitting random labels.",
    findings=findings,
    section=SECTION,
)
