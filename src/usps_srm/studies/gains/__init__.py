"""Section 12's gains, mapped over optimisers, lengths of training, numbers of digits and splits."""

from pathlib import Path

from usps_srm.protocol.candidates import expand_grid
from usps_srm.protocol.method import SECOND_ORDER_COST
from usps_srm.reporting.study import Study
from usps_srm.runs.paths import Paths
from usps_srm.studies.gains.cells import (
    CELLS,
    FEWEST_SEEDS,
    NETWORKS,
    QUICK_CELLS,
    Cell,
)
from usps_srm.studies.pooling import pooled_split
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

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
            f"{__name__}.scoring:score_gains",
            inputs={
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
        f"{__name__}.jobs:map_gains",
        part=f"{cell.name}_{method}",
        inputs={"train": data.train_file, "test_images": data.test_images_file},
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
    plot=f"{__name__}.figure:plot",
    caption="Section 12: each method's gain on plain backpropagation, by optimiser, length of "
    "training, number of training digits and split.",
    findings=f"{__name__}.findings:findings",
    heading="When the gains are real",
    section=SECTION,
    context=f"{__name__}.findings:context",
)
