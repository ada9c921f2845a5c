"""Section 11: the trade-off over the neighbourhood's size, and the choice for each digit."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from usps_srm.common.storage import read_arrays, write_arrays, write_table
from usps_srm.data.digits import Digits, as_rows, load_folds, load_test_images, load_test_labels
from usps_srm.protocol.statistics import gain_columns
from usps_srm.reporting.drawing import BLUE, INK, panels, percent_scale, risk_curves
from usps_srm.reporting.findings import Finding, Tone, describe_gain, holds
from usps_srm.reporting.results import Results
from usps_srm.reporting.study import Study
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLES = {"tradeoff": "studies/local_tradeoff.csv", "criteria": "studies/local_criteria.csv"}
MOST_QUERIES = 2500  # all of USPS's, and a fixed cost on larger sets
QUICK_QUERIES = 400


def steps(plan: Plan) -> list[Step]:
    run, unscored = plan.run, plan.run.folder / "studies/fitted_local.npz"
    grids = [
        {key: plan.grids[method][key] for key in ("neighbours", "decay")}
        for method in ("local_srm", "local_srm_pointwise")
    ]
    return [
        Step(
            study_local,
            inputs=lambda: run.digit_files | {"networks": plan.fit_files("backprop")[0]},
            settings={"grids": grids, "queries": QUICK_QUERIES if plan.is_quick else MOST_QUERIES},
            outputs={"unscored": unscored},
            seconds=20,
            memory_mb=800,
        ),
        Step(
            score_local,
            inputs=lambda: {"unscored": unscored, "test_labels": run.test_labels_file},
            outputs={name: run.folder / table for name, table in TABLES.items()},
        ),
    ]


def study_local(
    train: Path,
    folds: Path,
    test_images: Path,
    networks: Path,
    grids: list[dict[str, list[Any]]],
    queries: int,
    unscored: Path,
) -> None:
    """Fit around the test images, in the features of the first seed's network."""
    from usps_srm.measurements.local import measure_criteria, measure_sizes
    from usps_srm.protocol.fits import Fits
    from usps_srm.protocol.folds import fewest_rows
    from usps_srm.protocol.trials import restore

    digits, images, fold = Digits.load(train), load_test_images(test_images), load_folds(folds)
    rows = np.sort(np.random.default_rng(0).permutation(len(images))[:queries])
    for grid in grids:  # as in validation, so that the study shows the table's fits
        grid["neighbours"] = [min(k, fewest_rows(fold)) for k in grid["neighbours"]]
    features = restore(Fits.load(networks), 0).transform
    problem = features(digits.rows), digits.labels, features(as_rows(images[rows]))
    by_size, sizes = measure_sizes(*problem, grids[0])
    by_criterion, criteria = measure_criteria(*problem, grids[1])
    arrays = {"rows": rows, "sizes": by_size, "criteria": by_criterion}
    write_arrays(unscored, arrays, {"sizes": sizes, "criteria": criteria})


def score_local(unscored: Path, test_labels: Path, tradeoff: Path, criteria: Path) -> None:
    arrays, record = read_arrays(unscored)
    labels = load_test_labels(test_labels)[arrays["rows"]]
    write_table(tradeoff, _with_errors(record["sizes"], arrays["sizes"] != labels))

    wrong = arrays["criteria"] != labels
    by_criterion = _with_errors(record["criteria"], wrong)
    is_literal = (by_criterion["criterion"] == "bound").to_numpy()
    gains = pd.DataFrame([gain_columns(wrong[is_literal], own[None]) for own in wrong])
    write_table(criteria, by_criterion.join(gains[~is_literal & ~by_criterion["diverged"]]))


def _with_errors(rows: list[dict[str, Any]], wrong: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    errors = np.where(table["diverged"], np.nan, 100 * wrong.mean(axis=1))
    return table.assign(test_n=wrong.shape[1], test_error_pct=errors)


def plot(results: Results) -> "Figure":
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


def findings(results: Results) -> Iterator[Finding]:
    yield from _local_tradeoff(results.studies["local_tradeoff"], results.guessing_pct)
    yield from _literal_bound(results.studies["local_criteria"])


def _local_tradeoff(table: pd.DataFrame, guessing_pct: float) -> Iterator[Finding]:
    table = table[~table["diverged"]]
    if len(table) < 2:
        return
    first, last = table.iloc[0], table.iloc[-1]
    least = table.loc[table["guaranteed_risk_pct"].idxmin()]
    risk = least["guaranteed_risk_pct"]
    is_inside = first["neighbours"] < least["neighbours"] < last["neighbours"]
    is_vacuous = risk >= guessing_pct
    is_trade_off = (
        last["train_error_pct"] > first["train_error_pct"]
        and last["confidence_pct"] < first["confidence_pct"]
    )
    verdict, tone = holds(is_inside, is_inside and is_trade_off)  # the conclusion must hold
    yield Finding(
        "A wider neighbourhood raises the training error and lowers the confidence term, so a "
        "size in between gives the least guaranteed risk.",
        "section 11",
        f"From {first['neighbours']} to {last['neighbours']} neighbours, the training error goes "
        f"from {first['train_error_pct']:.2f}% to {last['train_error_pct']:.2f}% and the "
        f"confidence term from {first['confidence_pct']:.0f}% to {last['confidence_pct']:.0f}%. "
        f"The guaranteed risk is least, {risk:.0f}%, at {least['neighbours']}"
        + ("" if is_inside else ", an end of the range")
        + (". That is no better than guessing." if is_vacuous else "."),
        f"{verdict}; the bound is vacuous" if is_vacuous else verdict,
        tone,
        section="local",
    )


def _literal_bound(table: pd.DataFrame) -> Iterator[Finding]:
    table = table.set_index("criterion")
    literal, others = table.loc["bound"], table.dropna(subset="gain_verdict")
    if literal["diverged"]:
        return
    better = others[others["gain_verdict"] == "gain"]
    evidence = (
        f"The literal bound misreads {literal['test_error_pct']:.2f}% of {literal['test_n']} test "
        f"digits, and takes the widest, stiffest fit for {literal['widest_stiffest_pct']:.0f}% of "
        f"them. Other criteria misread {others['test_error_pct'].min():.2f}% to "
        f"{others['test_error_pct'].max():.2f}%."
    )
    verdict: tuple[str, Tone] = "No criterion is clearly better", "mixed"
    if len(better):
        name = better["gain_pct"].idxmax()
        gain = describe_gain(*better.loc[name, ["gain_pct", "gain_low_pct", "gain_high_pct"]])
        evidence += f" `{name}` gains {gain}."
        verdict = "The literal bound chooses badly", "no"
    claim = "The guaranteed risk can choose the neighbourhood and the capacity for each digit."
    yield Finding(claim, "section 11", evidence, *verdict, section="local")


SECTION = """
{% set sizes = studies.local_tradeoff | rows %}
{% set held_out = results.held_out_errors("local_srm_pointwise", "criterion") %}
{% set about = {
  "bound": "the literal bound: least guaranteed risk",
  "scaled_bound": "the same, with the confidence term scaled down",
  "leave_one_out": "least error on neighbours left out in turn",
  "weighted_leave_one_out": "all fits, weighted by that error",
} %}
<p>How many neighbours should a local fit use? The paper's answer is the number of least
<i>guaranteed risk</i>: the training error plus a <i>confidence term</i> that grows with the model's
capacity and falls with the number of examples. The paper never writes out the local term, so we use
its global one on the neighbours, which guarantees nothing here: the features were fitted on those
same digits.</p>
<p>Left: means over {{ sizes[0].test_n }} test digits, in the features of the first seed's
<code>backprop</code> network. Right: each digit gets its own size and weight decay, by one
of these criteria. The <i>widest, stiffest</i> fit has the most neighbours and the most
decay. Nothing is chosen on these test errors.</p>
{{ figure }}
{% set diverged = sizes | selectattr("diverged") | map(attribute="neighbours") | join(", ") %}
{% if diverged %}
<aside><p>The fits on {{ diverged }} neighbours diverged, so they have no figures. Raise
<code>decay</code> in the grid.</p></aside>
{% endif %}
<div class="scroll"><table class="wide">
<thead><tr><th>Criterion</th><th class="n">Weight on the widest,<br>stiffest fit (%)</th>
{% if held_out %}<th class="n">Held-out<br>error (%)</th>{% endif %}
<th class="n">Test<br>error (%)</th><th class="n">Gain on the<br>literal bound</th></tr></thead>
<tbody>
{% for row in studies.local_criteria | rows %}
<tr><td><code>{{ row.criterion }}</code><br><small>{{ about.get(row.criterion, "") }}</small></td>
<td class="n">{{ row.widest_stiffest_pct | number(".1f") }}</td>
{% if held_out %}<td class="n">{{ held_out.get(row.criterion) | number }}</td>{% endif %}
<td class="n">{{ "diverged" if row.diverged else row.test_error_pct | number }}</td>
<td class="n">{{ show.gain(row) }}</td></tr>
{% endfor %}
</tbody>
</table></div>
"""

STUDY = Study(
    title="Local trade-off",
    steps=steps,
    tables=tuple(TABLES.values()),
    figure="local_tradeoff",
    plot=plot,
    caption="Section 11: local training error, confidence term, guaranteed risk and test error by"
    " neighbourhood size; and the error of each criterion for choosing anew at every "
    "digit.",
    findings=findings,
    section=SECTION,
)
