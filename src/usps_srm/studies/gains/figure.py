"""The `gains` study's figure."""

import numpy as np
from matplotlib.figure import Figure

from usps_srm.reporting.drawing import BLUE, GREY, INK, RED, is_phone, panels
from usps_srm.reporting.results import Results
from usps_srm.studies.gains.cells import (
    RIVALS,
)
from usps_srm.studies.gains.findings import condition


def plot(results: Results) -> Figure:
    table = results.studies["gains"]
    plain = table[table["method"] == "backprop"]
    figure, row = panels(len(RIVALS), len(RIVALS), height=0.8 + 0.48 * len(plain))
    y, paper = np.arange(len(plain)), results.table["paper_pct"].dropna()
    for axes, method in zip(row, RIVALS, strict=True):
        rows = table[table["method"] == method]
        axes.axvline(0, color=INK, lw=0.8)
        strict = rows["corrected_gain_low_pct"], rows["corrected_gain_high_pct"]
        axes.hlines(y, *strict, color=GREY, lw=0.8, label="corrected interval")
        usual = rows["gain_low_pct"], rows["gain_high_pct"]
        axes.hlines(y, *usual, color=BLUE, lw=2.5, label="95% interval")
        for is_claimed, face, label in ((False, "white", "not claimed"), (True, BLUE, "claimed")):
            these = (rows["claim"].isin(["gain", "loss"]) == is_claimed).to_numpy()
            axes.plot(rows["gain_pct"][these], y[these], "o", c=BLUE, mfc=face, ms=7, label=label)
        if {"backprop", method} <= set(paper.index):
            claimed = paper["backprop"] - paper[method]
            axes.axvline(claimed, color=RED, ls="--", lw=1, label="the paper's gain")
        axes.set(title=method, xlabel="Gain (points)", ylim=(len(y) - 0.5, -0.5))
        axes.set_yticks(y, [""] * len(y))
    names = [f"{condition(r)}\nbackprop: {r['error_pct']:.2f}%" for _, r in plain.iterrows()]
    for axes in row if is_phone() else row[:1]:
        axes.set_yticks(y, names, size=8.5)
    figure.legend(*row[-1].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure
