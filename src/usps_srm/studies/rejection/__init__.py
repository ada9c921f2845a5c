"""The error that is left when a method may refuse the digits that it is least sure of.

It is read off the test digits after the fact: no threshold was fixed beforehand.
"""

from usps_srm.reporting.study import Study
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

TABLES = {"curves": "studies/rejection.csv", "needed": "studies/rejection_needed.csv"}


def steps(plan: Plan) -> list[Step]:
    return [
        Step(
            f"{__name__}.jobs:study_rejection",
            inputs={"results": plan.result_files()},
            settings={"methods": plan.config.methods},
            outputs={name: plan.run.folder / table for name, table in TABLES.items()},
        )
    ]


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
    plot=f"{__name__}.figure:plot",
    caption="The error that is left when each method refuses the digits it is least sure of. It "
    "is read off the test digits after the fact.",
    section=SECTION,
)
