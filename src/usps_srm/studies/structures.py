"""Sections 7 and 8: along each structure, the element that the bound picks, and validation's."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from usps_srm.common.storage import read_arrays, write_table
from usps_srm.data.digits import Digits, load_folds, load_test_images, load_test_labels
from usps_srm.protocol.published import PAPER_PARAMETERS
from usps_srm.protocol.statistics import gain_columns
from usps_srm.reporting.drawing import BLUE, RED, can_draw, panels, percent_scale, risk_curves
from usps_srm.reporting.findings import Finding, holds
from usps_srm.reporting.results import Results
from usps_srm.reporting.study import Study
from usps_srm.theory.bounds import c0
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLE = "structures.csv"
NAMES = {  # in the table's order: the paper's, then those on two classes
    "architecture": "Hidden units",
    "weight_decay": "Weight decay",
    "smoothing": "Smoothing",
    "margin": "Margin",
    "linear_weight_decay": "Linear weight decay",
    "linear_smoothing": "Linear smoothing",
}
GAINS = ["gain_pct", "gain_low_pct", "gain_high_pct", "gain_verdict"]


def steps(plan: Plan) -> list[Step]:
    run, settings = plan.run, {"most_folds": 1 if plan.is_quick else 3}
    own, networks = (run.folder / f"studies/{n}_structures.npz" for n in ("fitted", "network"))
    validated = {
        "weight_decay": structure_networks(plan, "weight_decay", "gamma"),
        "smoothing": structure_networks(plan, "smoothing", "sigma"),
    }
    return [
        Step(
            fit_structures,
            inputs=lambda: run.digit_files,
            settings=settings,
            outputs={"unscored": own},
            seconds=60,
            memory_mb=500,
        ),
        Step(
            measure_network_structures,
            inputs=lambda: run.digit_files | validated,
            settings=settings,
            outputs={"unscored": networks},
            seconds=10,
            memory_mb=800,
        ),
        Step(
            score_structures,
            inputs=lambda: {"unscored": [own, networks], "test_labels": run.test_labels_file},
            outputs={"table": run.folder / TABLE},
        ),
    ]


def structure_networks(plan: Plan, method: str, parameter: str) -> list[Path]:
    """Fold networks that differ in `parameter` alone, with backprop's as the largest element."""
    unset = {"gamma": 0, "strength": 0, "sigma": 0, "optimizer": "adam"}
    rest = {
        (name, job): unset | {"epochs": plan.config.epochs} | setting | {parameter: None}
        for name in ("backprop", method)
        for job, [setting] in plan.validation_jobs(name).items()
    }
    plain, own = ([r for (of, _), r in rest.items() if of == name] for name in ("backprop", method))
    shared = next((others for others in own if others in plain), own[0])
    return [
        path
        for (name, job), others in rest.items()
        if others == shared
        for path in plan.validation_files(name, [job])
    ]


def fit_structures(
    train: Path, folds: Path, test_images: Path, most_folds: int, unscored: Path
) -> None:
    """Fit the structures that have machines of their own, and pick an element of each."""
    from usps_srm.measurements import linear_machines
    from usps_srm.measurements.architecture import architecture_structure
    from usps_srm.measurements.structures import make_splits, save_unscored

    digits, images, fold = Digits.load(train), load_test_images(test_images), load_folds(folds)
    pair = linear_machines.commonest_pair(digits.labels)
    all_classes = make_splits(digits, fold, images, range(len(digits.classes)), most_folds)
    two_classes = make_splits(digits, fold, images, pair, most_folds)
    structures = [
        architecture_structure(all_classes, epochs=40),
        linear_machines.margin_structure(two_classes, pair),
        linear_machines.linear_weight_decay_structure(two_classes, pair),
        linear_machines.linear_smoothing_structure(two_classes, pair),
    ]
    save_unscored(unscored, structures, digits.classes)


def measure_network_structures(
    train: Path,
    folds: Path,
    test_images: Path,
    weight_decay: list[Path],
    smoothing: list[Path],
    most_folds: int,
    unscored: Path,
) -> None:
    """Measure the networks in these outputs of `validate`, and pick each structure's element."""
    from usps_srm.measurements import network_structures
    from usps_srm.measurements.structures import Split, save_unscored

    digits, images, fold = Digits.load(train), load_test_images(test_images), load_folds(folds)
    numbers = range(min(most_folds, fold.max() + 1))
    splits = [Split(digits.take(fold != k), digits.take(fold == k), images) for k in numbers]
    structures = []
    if networks := network_structures.load_elements(weight_decay, "gamma", numbers):
        structures.append(network_structures.weight_decay_structure(networks, splits))
    if networks := network_structures.load_elements(smoothing, "sigma", numbers):
        structures.append(network_structures.smoothing_structure(networks, splits))
    save_unscored(unscored, structures, digits.classes)


def score_structures(unscored: list[Path], test_labels: Path, table: Path) -> None:
    """On the test digits of each structure's classes, if there are any."""
    labels, parts = load_test_labels(test_labels), {}
    for predictions, record in map(read_arrays, unscored):
        for name, saved in record.items():
            rows = np.isin(labels, saved["classes"])
            parts[name] = part = pd.DataFrame(saved["table"]).assign(test_n=rows.sum())
            part[["test_error_pct", *GAINS]] = np.nan
            if rows.any():
                wrong = predictions[name][..., rows] != labels[rows]  # (elements, splits, n)
                (validated,) = wrong[part["picked_by_validation"]]
                part["test_error_pct"] = 100 * wrong.mean(axis=(1, 2))
                part[GAINS] = pd.DataFrame([gain_columns(validated, own) for own in wrong])
    write_table(table, pd.concat([parts[name] for name in NAMES if name in parts]))


def plot(results: Results) -> "Figure":
    by_name = list(results.studies["structures"].groupby("structure", sort=False))
    figure, grid = panels(len(by_name), 3, height=3.5)
    for axes, (name, rows) in zip(grid, by_name, strict=True):
        first, x = rows.iloc[0], np.arange(len(rows))
        risk_curves(axes, x, rows, 100 * rows["c0"], 100 * (1 - 1 / first["classes"]))
        axes.plot(x, rows["validation_error_pct"], "o-", color=BLUE, label="held-out error")
        for flag, column, marker, colour, label in (
            ("picked_by_bound", "guaranteed_risk_pct", "s", RED, "the bound's pick"),
            ("picked_by_validation", "validation_error_pct", "o", BLUE, "validation's pick"),
        ):
            pick = rows[flag].to_numpy()
            ring: dict[str, Any] = {
                "color": colour,
                "mfc": "none",
                "ms": 12,
                "mew": 1.8,
                "clip_on": False,
            }
            axes.plot(x[pick], rows[column][pick], marker, label=label, **ring)
        percent_scale(axes, rows["guaranteed_risk_pct"])
        labels = [f"{element:g}" for element in rows["element"]]
        axes.set_xticks(x, labels, rotation=45 if len("".join(labels)) > 24 else 0)
        task = first["task"] if can_draw([first["task"]], 14) else "two classes"
        axes.set_title(f"{NAMES[str(name)]}: {task}")
        h = f"h from {rows['h'].iloc[0]:.0f} to {rows['h'].iloc[-1]:.0f} ({first['h_kind']})"
        axes.set_xlabel(f"{first['parameter']}\n{h}")
    for axes in grid[::3]:
        axes.set_ylabel("Percent")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


@dataclass(frozen=True)
class Picks:
    """The picks in one structure, as their rows of `structures.csv`."""

    name: str
    bound: pd.Series
    validation: pd.Series
    least: pd.Series  # of guaranteed risk. The rule `first_rise` may stop short of it

    @property
    def is_scored(self) -> bool:
        return bool(self.bound["test_n"])

    @property
    def bound_picks_worse(self) -> bool:
        return bool(self.bound["gain_verdict"] == "loss")

    @property
    def is_guarantee(self) -> bool:
        """The theory covers two classes and a true bound on h."""
        bound = self.bound
        return bool(not bound["vacuous"] and bound["h_kind"] == "bound" and bound["classes"] == 2)


def structure_picks(table: pd.DataFrame) -> list[Picks]:
    return [
        Picks(
            NAMES[str(name)],
            rows[rows["picked_by_bound"]].iloc[0],
            rows[rows["picked_by_validation"]].iloc[0],
            rows.iloc[int(rows["guaranteed_risk_pct"].argmin())],
        )
        for name, rows in table.groupby("structure", sort=False)
    ]


def findings(results: Results) -> Iterator[Finding]:
    picks = structure_picks(results.studies["structures"])
    vacuous = [pick.name for pick in picks if pick.bound["vacuous"]]
    sound = [pick for pick in picks if pick.is_guarantee]
    proxies = [pick.name for pick in picks if not (pick.bound["vacuous"] or pick.is_guarantee)]
    evidence = []
    if sound:
        best = min(sound, key=lambda pick: pick.bound["guaranteed_risk_pct"])
        evidence.append(
            f"For {best.name.lower()} it promises under {best.bound['guaranteed_risk_pct']:.1f}% "
            f"error, where the held-out error is {best.bound['validation_error_pct']:.2f}%."
        )
    if vacuous:
        evidence.append(f"It promises no more than guessing (is vacuous) for: {_names(vacuous)}.")
    if proxies:
        evidence.append(f"It rests on a proxy for h, so promises nothing, for: {_names(proxies)}.")
    _, tone = holds(*(pick.is_guarantee for pick in picks))
    yield Finding(
        "The guaranteed risk says something about a real machine's error.",
        "sections 6 and 7",
        " ".join(evidence),
        f"In {len(sound)} of {len(picks)} structures",
        tone,
        section="structures",
    )
    scored = [pick for pick in picks if pick.is_scored]
    worse = [pick.name for pick in scored if pick.bound_picks_worse]
    yield Finding(
        "The element that the bound picks is a good choice.",
        "sections 7 and 8",
        f"In {len(scored) - len(worse)} of {len(scored)} structures, its test error is not "
        "clearly above that of the element that validation picks."
        + (f" It is clearly worse for: {_names(worse)}." if worse else ""),
        *holds(*(not pick.bound_picks_worse for pick in scored)),
        section="structures",
    )


def _names(structures: list[str]) -> str:
    return ", ".join(structures).lower()


def context(results: Results) -> dict[str, Any]:
    return {
        "picks": structure_picks(results.studies["structures"]),
        "network_c0": c0(PAPER_PARAMETERS, results.data.train_count),
    }


SECTION = """
<p>A <i>structure</i> is a sequence of machines, its <i>elements</i>, of growing capacity
<i>h</i>. Structural risk minimisation picks the element of least guaranteed risk: training error
plus confidence term. For the margin we use another rule, from lecture notes on margins: stop where
the guaranteed risk first rises. Validation picks the one of least error on held-out training
digits. A bound in the shaded band is <i>vacuous</i>: guessing does as well. Where <i>h</i> is only
a proxy, or there are more than two classes, the bound ranks the elements but guarantees nothing.
The scale is logarithmic above 1%.</p>
{{ figure }}
<div class="scroll"><table class="wide">
<thead><tr><th>Structure</th><th>How <i>h</i> was found</th><th class="n">The bound's pick</th>
<th class="n">Its guaranteed risk (%)</th><th class="n">Its test error (%)</th>
<th class="n">Validation's pick</th><th class="n">Its test error (%)</th></tr></thead>
<tbody>
{% for pick in picks %}
<tr><td>{{ pick.name }}<br><small>{{ pick.bound.task }}</small></td>
<td>{{ pick.bound.h_kind }}: {{ pick.bound.h_method }}</td>
<td class="n"><small>{{ pick.bound.parameter }}</small><br>
{{ pick.bound.element | number("g") }}</td>
<td class="n">{{ pick.bound.guaranteed_risk_pct | number(".1f") }}{% if pick.bound.vacuous
%}<br><small class="no">vacuous</small>{% endif %}
{% if pick.least.element != pick.bound.element %}<br><small>the first rise; the least is
{{ pick.least.guaranteed_risk_pct | number(".1f") }}, at {{ pick.least.element | number("g")
}}</small>{% endif %}</td>
<td class="n">{{ pick.bound.test_error_pct | number }}{% if pick.is_scored and
pick.bound_picks_worse %}<br><small class="no">clearly worse</small>{% endif %}</td>
<td class="n"><small>{{ pick.bound.parameter }}</small><br>
{{ pick.validation.element | number("g") }}</td>
<td class="n">{{ pick.validation.test_error_pct | number }}</td></tr>
{% endfor %}
</tbody>
</table></div>
{% if results.is_usps %}
<p>With <i>h</i> set to the five-layer network's {{ published.PAPER_PARAMETERS }} parameters, the
confidence term alone is {{ (100 * network_c0) | number(".1f") }}% on all {{ data.train_count }}
digits.</p>
<p>The bounds assume that training and test digits are drawn alike. Where the test error lies well
above the held-out error they are not, and even a sound bound says nothing certain about the test
digits.</p>
{% endif %}
"""

STUDY = Study(
    title="Structures",
    steps=steps,
    tables=(TABLE,),
    figure="structures",
    plot=plot,
    caption="Sections 7 and 8: errors and guaranteed risk along each structure, with the elements"
    " that the bound and validation pick. A bound in the shaded band is vacuous.",
    findings=findings,
    section=SECTION,
    context=context,
)
