"""Every figure that the period published for the paper's network, beside ours."""

from usps_srm.reporting.study import Study
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

TABLE = "studies/period.csv"


def steps(plan: Plan) -> list[Step]:
    return [
        Step(
            f"{__name__}.jobs:study_period",
            inputs={"results": plan.result_files()},
            settings={"methods": plan.config.methods},
            outputs={"table": plan.run.folder / TABLE},
        )
    ]


SECTION = """
<p>Each published figure comes from one training run, on the same test digits as ours. We call it
<i>supported</i> if one more seed of ours could well have given it: it lies, up to its rounding, in
our 95% prediction interval. The period also trained on printed digits, which we lack, so a miss
does not show that a source is wrong.</p>
{{ figure }}
<div class="scroll"><table class="wide">
<thead><tr><th>Measure</th><th>Source</th><th class="n">Published</th><th class="n">Ours</th>
<th class="n">One more seed</th><th>Verdict</th></tr></thead>
<tbody>
{% for row in studies.period | rows %}
{% set form = ".4f" if "MSE" in row.measure else ".2f" %}
{% if loop.changed(row.method) %}
<tr class="group"><th colspan="6"><code>{{ row.method }}</code></th></tr>
{% endif %}
<tr><td>{{ row.measure }}</td><td>{{ row.source }}<br><small>{{ row.remark or "" }}</small></td>
<td class="n">{{ row.as_printed }}</td><td class="n">{{ row.ours | number(form) }}</td>
<td class="n">{% if row.low is not none %}{{ row.low | number(form) }} to
{{ row.high | number(form) }}{% endif %}</td><td>{{ row.verdict }}</td></tr>
{% endfor %}
</tbody></table></div>
"""

STUDY = Study(
    title="The period's figures",
    steps=steps,
    tables=(TABLE,),
    figure="period",
    plot=f"{__name__}.figure:plot",
    caption="Published test errors and rejection rates, and the range of one more seed of ours.",
    findings=f"{__name__}.findings:findings",
    heading="The period's figures",
    section=SECTION,
)
