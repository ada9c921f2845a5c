"""Sections 4 and 6 on a problem whose true risk is known.

x falls evenly into h cells, and a rule gives each cell a label. The 2^h rules have VC dimension
exactly h and are few enough to list, so the supremum over all of them is exact.
"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from usps_srm.common.storage import write_table
from usps_srm.reporting.drawing import BLUE, GREEN, GREY, ORANGE, RED, panels, plain_numbers
from usps_srm.reporting.findings import Finding, holds
from usps_srm.reporting.results import Results
from usps_srm.reporting.study import Study
from usps_srm.theory.bounds import c0, c1
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.step import Step

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TABLE = "studies/convergence.csv"

CHANCE_OF_ONE = np.array([0.01, 0.02, 0.05, 0.1, 0.3, 0.7, 0.9, 0.95, 0.98, 0.99])  # P(y=1 | cell)
H = len(CHANCE_OF_ONE)
SAMPLE_SIZES = (10, 30, 100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)
ETA = 0.05

OUTCOME_CHANCES = np.concatenate([1 - CHANCE_OF_ONE, CHANCE_OF_ONE]) / H  # (2h,): y = 0, then 1
RULES = np.array(list(product((0.0, 1.0), repeat=H)))  # (2^h, h)
LOSSES = np.hstack([RULES, 1 - RULES])  # (2^h, 2h): 1 where the rule gets the outcome wrong
RISKS = LOSSES @ OUTCOME_CHANCES  # equation 2


def steps(plan: Plan) -> list[Step]:
    trials = 200 if plan.is_quick else 2000
    outputs = {"table": plan.run.folder / TABLE}
    return [Step(study_convergence, settings={"trials": trials}, outputs=outputs, seconds=2)]


def study_convergence(trials: int, table: Path) -> None:
    write_table(table, convergence_table(trials))


def convergence_table(trials: int, seed: int = 0) -> pd.DataFrame:
    return pd.DataFrame(
        _simulate(n, trials, np.random.default_rng([seed, n])) for n in SAMPLE_SIZES
    )


def _simulate(n: int, trials: int, rng: np.random.Generator) -> dict[str, float]:
    counts = rng.multinomial(n, OUTCOME_CHANCES, size=trials)
    nu = counts @ LOSSES.T / n  # (trials, 2^h), equation 3
    excess = RISKS - nu
    largest_deviation = np.abs(excess).max(axis=1)  # equation 4
    least_nu, risk_of_least = nu.min(axis=1), RISKS[nu.argmin(axis=1)]
    single_rule_interval = np.sqrt(-np.log(ETA) / (2 * n))  # Hoeffding's, which ignores h

    def violations(interval: np.ndarray) -> int:
        return int((excess >= interval).any(axis=1).sum())

    return {
        "n": n,
        "h": H,
        "eta": ETA,
        "trials": trials,
        "best_risk_pct": 100 * RISKS.min(),
        "empirical_risk_pct": 100 * least_nu.mean(),
        "true_risk_pct": 100 * risk_of_least.mean(),
        "gap_pct": 100 * (risk_of_least - least_nu).mean(),
        "largest_deviation_pct": 100 * largest_deviation.mean(),
        "largest_deviation_q95_pct": 100 * np.quantile(largest_deviation, 0.95),
        "c0_pct": 100 * float(c0(H, n, ETA)),
        "c1_pct": 100 * c1(H, n, least_nu, ETA).mean(),
        "c0_violations": violations(c0(H, n, ETA)),
        "c1_violations": violations(c1(H, n, nu, ETA)),
        "single_rule_violations": violations(single_rule_interval),
    }


def plot(results: Results) -> "Figure":
    table = results.studies["convergence"]
    figure, (risks, bounds) = panels(2, 2, height=3.2)
    risks.plot("n", "true_risk_pct", "o-", data=table, color=BLUE, label="true risk")
    risks.plot("n", "empirical_risk_pct", "o-", data=table, color=GREEN, label="training error")
    risks.axhline(table["best_risk_pct"].iloc[0], color=GREY, ls=":", label="best possible rule")
    risks.set(title="The rule of least training error", ylabel="Error (%)", ylim=(0, None))
    for column, colour, label in (
        ("c0_pct", RED, "C0, equation 7"),
        ("c1_pct", ORANGE, "C1, equation 11"),
        ("largest_deviation_q95_pct", BLUE, "largest gap seen, 95th percentile"),
    ):
        bounds.plot(table["n"], table[column], "o-", color=colour, label=label)
    bounds.set(
        title="The gap between true risk and training error",
        ylabel="Percentage points",
        yscale="log",
    )
    for axes in (risks, bounds):
        axes.set(xscale="log", xlabel="Training examples")
        axes.legend()
    plain_numbers(risks.xaxis, bounds.xaxis, bounds.yaxis)
    return figure


def findings(results: Results) -> Iterator[Finding]:
    table = results.studies["convergence"]
    first, last = table.iloc[0], table.iloc[-1]
    yield Finding(
        "With more examples, the training error of every rule approaches its true risk.",
        "section 4",
        f"In a simulation, the largest gap goes from {first['largest_deviation_pct']:.1f} points "
        f"with {first['n']:,.0f} examples to {last['largest_deviation_pct']:.2f} with "
        f"{last['n']:,.0f}.",
        *holds(*(table["largest_deviation_pct"].diff().iloc[1:] < 0)),
        section="convergence",
    )
    allowed = table["eta"] * table["trials"]
    looseness = table["c0_pct"] / table["largest_deviation_q95_pct"]
    yield Finding(
        f"The true risk stays under the bounds in {1 - first['eta']:.0%} of samples.",
        "section 6",
        f"Of {table['trials'].sum():,} simulated samples, {table['c0_violations'].sum()} broke "
        f"inequality 6 and {table['c1_violations'].sum()} inequality 10. The first one's "
        f"confidence term is {looseness.min():.1f} to {looseness.max():.1f} times the gap seen.",
        *holds(*((table[f"{term}_violations"] <= allowed).all() for term in ("c0", "c1"))),
        section="convergence",
    )


SECTION = """
{% set first = (studies.convergence | rows)[0] %}
<p>On real data the <i>true risk</i>, the error on all possible inputs, is unknown. This simulation
uses a small problem where it is known, with {{ 2 ** first.h }} rules and {{ first.trials }} samples
of each size. Left: the rule that fits a sample best looks better than it is. Right: the largest gap
that any rule shows, beside the paper's two confidence terms, which say how large it may be.</p>
{{ figure }}
"""

STUDY = Study(
    title="Convergence",
    steps=steps,
    tables=(TABLE,),
    figure="convergence",
    plot=plot,
    caption="Sections 4 and 6, on a simulated problem whose true risk is known: training error "
    "and true risk by sample size, and the largest gap between them beside the confidence"
    " terms C0 and C1.",
    findings=findings,
    section=SECTION,
)
