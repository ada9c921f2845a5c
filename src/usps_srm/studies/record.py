"""Why a committee gains, and where it stands: the errors that its members share, and the record."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from usps_srm.common.storage import write_table
from usps_srm.data.digits import load_test_images
from usps_srm.protocol.published import HUMAN_PCT, PUBLISHED_PCT
from usps_srm.protocol.scored import Scored
from usps_srm.protocol.statistics import gain_columns
from usps_srm.reporting.drawing import BLUE, GREEN, ORANGE, RED, panels, shorten
from usps_srm.reporting.examples import MOST_PICTURES, Example, Gallery, png
from usps_srm.reporting.findings import ANSWERS, Finding, describe_gain
from usps_srm.reporting.results import Results
from usps_srm.reporting.study import Study
from usps_srm.runs.folder import Run
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COMMITTEE = "committee"
COLUMNS = {
    "gains": ["method", "error_pct", "gain_pct", "gain_low_pct", "gain_high_pct", "gain_verdict"],
    "overlaps": ["missed_by", "members", "digits", "committee_errors"],
    "missed": ["index", "answer"],
}
TABLES = {name: f"studies/record_{name}.csv" for name in COLUMNS}
MOST_OVERLAPS = 12  # that are shown


def steps(plan: Plan) -> list[Step]:
    members = plan.members(COMMITTEE) if COMMITTEE in plan.config.methods else []
    rows = [COMMITTEE, *members] if members else []
    places = plan.run.result_file, plan.run.answers_file
    return [
        Step(
            study_record,
            inputs=lambda: {"results": [place(row) for row in rows for place in places]},
            settings={"members": members},
            outputs={name: plan.run.folder / table for name, table in TABLES.items()},
        )
    ]


def study_record(
    folder: Path, members: list[str], gains: Path, overlaps: Path, missed: Path
) -> None:
    """With no committee, the tables are empty."""
    run = Run(folder)
    found = shared_errors(run.scored(COMMITTEE), [*map(run.scored, members)]) if members else {}
    for name, path in {"gains": gains, "overlaps": overlaps, "missed": missed}.items():
        write_table(path, pd.DataFrame(found.get(name), columns=COLUMNS[name]), decimals=4)


def shared_errors(committee: Scored, members: list[Scored]) -> dict[str, list[Any]]:
    """The rows of each table. Counts are means over the seeds."""
    names, seeds = np.array([member.method for member in members]), len(committee.wrong)
    wrong = np.stack([member.wrong for member in members], axis=-1)  # (seeds, n, members)
    overlaps = []
    for pattern in np.unique(wrong.reshape(-1, len(members)), axis=0)[::-1]:  # first member first
        digits = (wrong == pattern).all(axis=-1)
        errors = committee.wrong[digits].sum()
        if pattern.any() or errors:
            counts = pattern.sum(), digits.sum() / seeds, errors / seeds
            overlaps.append((" + ".join(names[pattern]) or "no member", *counts))
    return {
        "gains": [
            {"method": m.method, "error_pct": 100 * m.wrong.mean()}
            | gain_columns(m.wrong, committee.wrong)
            for m in members
        ],
        "overlaps": sorted(overlaps, key=lambda row: row[1]),
        "missed": [
            (index, np.bincount([member.predicted[0, index] for member in members]).argmax())
            for index in np.flatnonzero(wrong[0].all(axis=-1))
        ],
    }


def contenders(results: Results) -> pd.DataFrame:
    """The rows that are set beside the published figures, which hold for USPS's test digits."""
    return results.table[results.table["family"].isin(["modern", "own"]) & results.is_usps]


def plot(results: Results) -> "Figure":
    rows, overlaps = contenders(results), results.studies["record_overlaps"]
    drawings = [(d, t) for d, t in ((_draw_record, rows), (_draw_overlaps, overlaps)) if len(t)]
    figure, grid = panels(len(drawings), 1, height=3.6 if drawings else 0)
    for axes, (draw, table) in zip(grid, drawings, strict=True):
        draw(axes, table)
    if not drawings:
        figure.text(0.5, 0.5, "This run has no committee's errors to show.", ha="center")
    return figure


def _draw_record(axes: "Axes", rows: pd.DataFrame) -> None:
    errors = [*PUBLISHED_PCT.values(), *rows["error_pct"]]
    theirs, ours = np.split(np.arange(len(errors)), [len(PUBLISHED_PCT)])
    axes.plot(errors[: len(theirs)], theirs, "D", color=RED, mfc="none", ms=7, label="published")
    axes.plot(rows["error_pct"], ours, "o", color=BLUE, ms=7, label="ours, mean over seeds")
    axes.hlines(ours, rows["ci_low_pct"], rows["ci_high_pct"], color=BLUE, label="95% interval")
    axes.axvline(HUMAN_PCT, color=GREEN, ls="--", label=f"people, {HUMAN_PCT}%")
    axes.set_yticks([*theirs, *ours], [*PUBLISHED_PCT, *(shorten(row, 28) for row in rows.index)])
    axes.set(xlim=(0, None), ylim=(len(errors) - 0.5, -0.5), xlabel="Test error (%)")
    axes.set_title("Beside the published figures")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _draw_overlaps(axes: "Axes", overlaps: pd.DataFrame) -> None:
    shown = overlaps[overlaps["members"] > 0].nlargest(MOST_OVERLAPS, "digits").sort_index()
    y, wrong = np.arange(len(shown)), shown["committee_errors"]
    axes.barh(y, wrong, color=ORANGE, label="committee wrong too")
    axes.barh(y, shown["digits"] - wrong, left=wrong, color=BLUE, label="committee right")
    axes.set_yticks(y, [shorten(names, 48) for names in shown["missed_by"]])
    axes.set(title="Missed by these members and no other", xlabel="Test digits, mean over seeds")
    axes.invert_yaxis()
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def findings(results: Results) -> list[Finding]:
    gains, overlaps = results.studies["record_gains"], results.studies["record_overlaps"]
    if gains.empty:
        return []
    best = gains.loc[gains["error_pct"].idxmin()]
    gain = describe_gain(*best[["gain_pct", "gain_low_pct", "gain_high_pct"]])
    by_some, by_all = (overlaps["digits"][overlaps["members"] >= n].sum() for n in (1, len(gains)))
    evidence = (
        f"`{COMMITTEE}` misreads {results.table['error_pct'][COMMITTEE]:.2f}% and its best member "
        f"{best['error_pct']:.2f}%: a gain of {gain}. Of {by_some:.0f} digits that some member "
        f"misses, all miss {by_all:.0f}."
    )
    claim, source = "Does the committee beat its best member?", "our own question"
    return [Finding(claim, source, evidence, *ANSWERS[best["gain_verdict"]], section="record")]


def context(results: Results) -> dict[str, Any]:
    missed = None
    if len(results.studies["record_gains"]):
        rows, scored = results.studies["record_missed"], results.methods[COMMITTEE]
        images, names = load_test_images(results.run.test_images_file), scored.classes
        examples = [
            Example(i, png(images[i]), names[scored.labels[i]], names[answer])
            for i, answer in rows[:MOST_PICTURES].itertuples(index=False)
        ]
        missed = Gallery(len(rows), examples)
    return {"missed": missed, "has_contenders": len(contenders(results)) > 0}


SECTION = """\
{% if has_contenders %}
<p>The published figures are for the same test digits, after training on all 7291. Each has an
interval about as wide as ours.</p>
{% endif %}
{% if missed %}
<p>A committee can mend only the errors that its members do not share.</p>
{% endif %}
{% if missed or has_contenders %}
{{ figure }}
{% endif %}
{% if missed %}
<table>
<thead><tr><th>Member</th><th class="n">Test error (%)</th>
<th class="n">The committee's gain on it</th></tr></thead>
<tbody>
{% for row in studies.record_gains | rows %}
<tr><td><code>{{ row.method }}</code></td><td class="n">{{ row.error_pct | number }}</td>
<td class="n">{{ show.gain(row) }}</td></tr>
{% endfor %}
</tbody>
</table>
{{ show.gallery("Missed by every member, on the first seed", missed) }}
<p class="quiet">Under each is its label, then the members' commonest answer.</p>
{% endif %}
"""

STUDY = Study(
    title="Towards the record",
    steps=steps,
    tables=tuple(TABLES.values()),
    figure="record",
    plot=plot,
    caption="The errors that the members of the committee share and, on USPS, our rows beside the "
    "published figures.",
    findings=findings,
    heading="Beyond 1991",
    section=SECTION,
    context=context,
)
