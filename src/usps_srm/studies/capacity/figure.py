"""The `capacity` study's figure."""

import numpy as np
from matplotlib.figure import Figure

from usps_srm.reporting.drawing import BLUE, GREY, ORANGE, legend_below, panels
from usps_srm.reporting.results import Results


def plot(results: Results) -> Figure:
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
