"""What the studies say of the theory's claims."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from usps_srm.reporting.findings import Finding, Tone, describe_gain, holds
from usps_srm.reporting.results import STRUCTURE_NAMES, Results


@dataclass(frozen=True)
class Picks:
    """The two picks in one structure, as their rows of `structures.csv`."""

    name: str
    bound: pd.Series
    validation: pd.Series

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
            STRUCTURE_NAMES[str(name)],
            rows[rows["picked_by_bound"]].iloc[0],
            rows[rows["picked_by_validation"]].iloc[0],
        )
        for name, rows in table.groupby("structure", sort=False)
    ]


def theory_findings(results: Results) -> Iterator[Finding]:
    studies = results.studies
    if "convergence" in studies:
        yield from _convergence(studies["convergence"])
    if "shattering" in studies:
        yield from _capacity(studies["shattering"])
    if "structures" in studies:
        yield from _structures(structure_picks(studies["structures"]))
    if "local_tradeoff" in studies:
        yield from _local_tradeoff(studies["local_tradeoff"], results.guessing_pct)
        yield from _literal_bound(studies["local_criteria"])


def _convergence(table: pd.DataFrame) -> Iterator[Finding]:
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


def _capacity(table: pd.DataFrame) -> Iterator[Finding]:
    def listed(values: pd.Series) -> str:
        return ", ".join(map(str, values))

    plain = table[table["example"] == "general_position"]
    yield Finding(
        "Linear rules in n dimensions have a capacity (VC dimension) of n + 1.",
        "section 5",
        f"Trying every labelling gives {listed(plain['h'])} for n = {listed(plain['dimension'])}.",
        *holds(*(plain["h"] == plain["dimension"] + 1)),
        section="capacity",
    )
    triangle = table[table["example"] == "triangle"]["h"]
    within = table["h"] <= table["h_bound"]
    yield Finding(
        "A wider margin lowers the capacity.",
        "the lecture notes",
        f"As the margin widens, three points give h = {listed(triangle.drop_duplicates())}. The "
        f"radius-margin bound holds in {within.sum()} of {len(within)} cases.",
        *holds(triangle.is_monotonic_decreasing and triangle.nunique() > 1, within.all()),
        section="capacity",
    )


def _structures(picks: list[Picks]) -> Iterator[Finding]:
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
        "The element of least guaranteed risk is a good choice.",
        "sections 7 and 8",
        f"In {len(scored) - len(worse)} of {len(scored)} structures, its test error is not "
        "clearly above that of the element that validation picks."
        + (f" It is clearly worse for: {_names(worse)}." if worse else ""),
        *holds(*(not pick.bound_picks_worse for pick in scored)),
        section="structures",
    )


def _local_tradeoff(table: pd.DataFrame, guessing_pct: float) -> Iterator[Finding]:
    table = table[~table["diverged"]]
    if len(table) < 2:
        return
    first, last = table.iloc[0], table.iloc[-1]
    least = table.loc[table["guaranteed_risk_pct"].idxmin()]
    risk = least["guaranteed_risk_pct"]
    is_inside = first["neighbours"] < least["neighbours"] < last["neighbours"]
    is_vacuous = risk >= guessing_pct
    verdict, tone = holds(
        last["train_error_pct"] > first["train_error_pct"],
        last["confidence_pct"] < first["confidence_pct"],
        is_inside,
    )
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


def _names(structures: list[str]) -> str:
    return ", ".join(structures).lower()
