"""Section 12's gains, mapped over optimisers, lengths of training, numbers of digits and splits."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from usps_srm.common.storage import read_arrays, write_arrays, write_table
from usps_srm.data.digits import Digits, load_test_images, load_test_labels
from usps_srm.measurements.gain_cells import (
    CELLS,
    FEWEST_SEEDS,
    NETWORKS,
    QUICK_CELLS,
    RIVALS,
    Cell,
)
from usps_srm.measurements.gain_tables import ScoredCell, controls_table, gains_table
from usps_srm.measurements.pooling import pooled_split
from usps_srm.protocol.candidates import expand_grid
from usps_srm.protocol.method import SECOND_ORDER_COST
from usps_srm.protocol.records import Setting
from usps_srm.reporting.drawing import BLUE, GREY, INK, RED, is_phone, panels
from usps_srm.reporting.gain_findings import condition, findings
from usps_srm.reporting.results import Results
from usps_srm.reporting.study import Study
from usps_srm.runs.paths import Paths
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLES = {"gains": "studies/gains.csv", "controls": "studies/gains_controls.csv"}
SECOND_ORDER_RATE = 0.03  # one, as it is slow: the better on held-out digits of those that are safe


def steps(plan: Plan) -> list[Step]:
    run = plan.run
    cells: tuple[Cell, ...] = QUICK_CELLS if plan.is_quick else CELLS
    if plan.config.split == "pooled":  # every cell is, already
        cells = tuple(cell for cell in cells if not cell.is_pooled)
    pooled, pooling = pooled_split(run, "gains")
    fits = [
        _fit_step(plan, cell, method, pooled if cell.is_pooled else run)
        for cell in cells
        for method in NETWORKS
    ]
    return [
        pooling,
        *fits,
        Step(
            score_gains,
            inputs=lambda: {
                "unscored": [path for cell in cells for path in _unscored(run, cell).values()],
                "test_labels": [run.test_labels_file, pooled.test_labels_file],
            },
            settings={"cells": cells, "split": plan.config.split},
            outputs={name: run.folder / table for name, table in TABLES.items()},
        ),
    ]


def _unscored(run: Paths, cell: Cell) -> dict[str, Path]:
    return {method: run.folder / f"studies/gains/{cell.name}/{method}.npz" for method in NETWORKS}


def _fit_step(plan: Plan, cell: Cell, method: str, data: Paths) -> Step:
    """The method is offered its grid in the config, at the cell's length and optimiser."""
    grid = {k: v for k, v in plan.grids[method].items() if k not in ("epochs", "optimizer")}
    seconds = plan.methods[method].seconds * cell.epochs / 30 / cell.part
    if cell.optimizer == "second_order":
        grid["learning_rate"], seconds = [SECOND_ORDER_RATE], seconds * SECOND_ORDER_COST
    candidates, folds = expand_grid(grid), plan.config.folds
    seeds = plan.config.seeds if plan.is_quick else max(FEWEST_SEEDS, plan.config.seeds)
    return Step(
        map_gains,
        part=f"{cell.name}_{method}",
        inputs=partial(dict, train=data.train_file, test_images=data.test_images_file),
        settings={
            "cell": cell,
            "method": method,
            "candidates": candidates,
            "local_candidates": plan.candidates("local_srm") if method == "backprop" else [],
            "folds": folds,
            "seeds": seeds,
        },
        outputs={"unscored": _unscored(plan.run, cell)[method]},
        code=("usps_srm.estimators.LocalRidgeClassifier",),
        seconds=seconds * (len(candidates) * (folds - 1) + seeds),
        memory_mb=1000,
    )


def map_gains(
    train: Path,
    test_images: Path,
    cell: Cell,
    method: str,
    candidates: list[Setting],
    local_candidates: list[Setting],
    folds: int,
    seeds: int,
    unscored: Path,
) -> None:
    from usps_srm.measurements.gain_fits import fit_cell

    digits, images = Digits.load(train), load_test_images(test_images)
    found = fit_cell(cell, method, candidates, local_candidates, digits, images, folds, seeds)
    write_arrays(unscored, found.answers, found.rows)


def score_gains(
    unscored: list[Path],
    test_labels: list[Path],
    cells: list[Cell],
    split: str,
    gains: Path,
    controls: Path,
) -> None:
    """`test_labels` are the run's own, then the pooled split's."""
    scored = []
    for cell in cells:
        labels = load_test_labels(test_labels[cell.is_pooled])
        files = [read_arrays(path) for path in unscored if path.parent.name == cell.name]
        wrong = {name: own != labels for answers, _ in files for name, own in answers.items()}
        rows = {method: row for _, record in files for method, row in record.items()}
        scored.append(ScoredCell(cell, "pooled" if cell.is_pooled else split, rows, wrong))
    write_table(gains, gains_table(scored), decimals=4)
    write_table(controls, controls_table(scored), decimals=4)


def plot(results: Results) -> "Figure":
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


SECTION = """
<p>Each line is one condition in which all five of the paper's methods were trained, each with the
setting that did best on that condition's held-out digits. A gain is over <code>backprop</code> in
the same condition. With so many comparisons some intervals would miss zero by chance, so we
<i>claim</i> a gain or a loss only where the study's plan named it beforehand, or where the wider
interval, corrected for their number, misses zero too. <i>Pooled</i> means that training and test
digits were shuffled together and split anew.</p>
{{ figure }}
<details><summary>Every condition and method</summary><div class="scroll"><table class="wide">
<thead><tr><th>Method</th><th class="n">Training error (%)</th><th class="n">Test error (%)</th>
<th class="n">Gain</th><th>Claim</th><th>Chosen setting</th></tr></thead>
<tbody>
{% for row in studies.gains | rows %}
{% if row.method == "backprop" %}
<tr class="group"><th colspan="6">{{ condition(row) }}</th></tr>
{% endif %}
<tr><td><code>{{ row.method }}</code></td><td class="n">{{ row.train_error_pct | number }}</td>
<td class="n">{{ row.error_pct | number }}</td><td class="n">{{ show.gain(row) }}</td>
<td>{{ row.claim if row.claim in ("gain", "loss") }}</td>
<td class="setting">{{ row.setting }}{{ show.edge(row) }}
{% if row.diverged_seeds %}({{ row.diverged_seeds | int }} of the seeds diverged){% endif %}
{% if row.status == "guessing" %}(no better than guessing){% endif %}</td></tr>
{% endfor %}
</tbody></table></div>
</details>
<details><summary>The controls</summary><div class="scroll"><table class="wide">
<thead><tr><th>Comparison</th><th>Condition</th><th class="n">Error (%)</th>
<th class="n">Against (%)</th><th class="n">Gain</th></tr></thead>
<tbody>
{% for row in studies.gains_controls | rows | sort(attribute="control", reverse=true) %}
<tr><td><code>{{ row.method }}</code> {{ {
  "mean_of_seeds": "against the mean of the seeds' outputs",
  "global_ridge": "against one global ridge fit",
}.get(row.control, "stopped at its best pass on the test digits, a bad practice") }}</td>
<td>{{ condition(row) }}</td><td class="n">{{ row.error_pct | number }}</td>
<td class="n">{{ row.against_error_pct | number }}</td>
<td class="n">{{ show.gain(row) if row.gain_verdict else row.gain_pct | number("+.2f") }}</td></tr>
{% endfor %}
</tbody></table></div></details>
"""

STUDY = Study(
    title="When the gains are real",
    steps=steps,
    tables=tuple(TABLES.values()),
    figure="gains",
    plot=plot,
    caption="Section 12: each method's gain on plain backpropagation, by optimiser, length of "
    "training, number of training digits and split.",
    findings=findings,
    heading="When the gains are real",
    section=SECTION,
    context=lambda results: {"condition": condition},
)
