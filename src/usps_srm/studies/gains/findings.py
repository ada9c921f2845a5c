"""What the `gains` study's tables say, by the rules that docs/gains.md fixed beforehand."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from usps_srm.methods import built_in_methods
from usps_srm.reporting.findings import ANSWERS, Finding, Tone, describe_gain
from usps_srm.reporting.results import Results
from usps_srm.studies.gains.cells import CELLS, CLAIMED, RIVALS

SUSPECTS = {
    "optimiser": "Does Adam hide the gains, which the optimiser of 1990 would show?",
    "length": "Do the gains show once training is long enough to overfit?",
    "size": "Do the gains show when digits are few?",
    "split": "Do the gains show when test digits are drawn like the training digits?",
}
COULD_EXPLAIN = {  # not `size`: the paper had more digits than we do
    "optimiser": "the optimiser of 1990",
    "length": "longer training",
    "split": "training digits more like the test digits",
    "stopping": "stopping on the test digits",
}
BEST_EPOCH = "bad_practice_best_epoch_on_test"
TELLING_FLATTERY_PCT = 0.5  # half of the paper's smaller gain


def findings(results: Results) -> Iterator[Finding]:
    table, controls = results.studies["gains"], results.studies["gains_controls"]
    for method in RIVALS:
        yield _when_it_helps(method, table[table["method"] == method])
    tests = _tests_of_suspects(table)
    for suspect, rows in tests.groupby("suspect", sort=False):
        yield _suspect(str(suspect), rows, table)
    flattery = controls[(controls["control"] == BEST_EPOCH) & controls["method"].isin(CLAIMED)]
    yield _stopping(flattery)
    as_in_table = controls[controls["suspect"] == "none"].set_index("control")
    for control, rival in (
        ("mean_of_seeds", "the mean of all the seeds' networks"),
        ("global_ridge", "one global ridge fit on the same features"),
    ):
        row = as_in_table.loc[control]
        evidence = (
            f"`local_srm` misreads {row['error_pct']:.2f}% against "
            f"{row['against_error_pct']:.2f}%: a gain of {_gain(row)}."
        )
        yield _finding(f"Do local fits beat {rival}?", evidence, *ANSWERS[row["gain_verdict"]])
    is_the_plan = len(table) == len(CELLS) * (1 + len(RIVALS)) and not results.data.unused_count
    if results.is_usps and is_the_plan:
        yield _explanation(table, tests, flattery)


def condition(row: pd.Series) -> str:
    optimiser = {"adam": "Adam", "second_order": "the 1990 optimiser"}[row["optimizer"]]
    pooled = " pooled" if row["split"] == "pooled" else ""
    return f"{row['train_size']}{pooled} digits, {row['epochs']} passes of {optimiser}"


def _when_it_helps(method: str, rows: pd.DataFrame) -> Finding:
    evidence = []
    for claim, verb in (("gain", "helps"), ("loss", "hurts")):
        found = [
            f"{condition(r)} ({r['gain_pct']:+.2f})"
            for _, r in rows.iterrows()
            if r["claim"] == claim
        ]
        evidence += [f"It {verb} with: {'; '.join(found)}."] if found else []
    best = rows.loc[rows["gain_pct"].idxmax()]
    evidence.append(f"Its largest gain is {_gain(best)}, with {condition(best)}.")
    if best["gain_verdict"] == "gain" != best["claim"]:
        low, high = best[["corrected_gain_low_pct", "corrected_gain_high_pct"]]
        evidence.append(
            f"That was not planned, and its corrected interval is {low:+.2f} to {high:+.2f}."
        )
    count = (rows["claim"] == "gain").sum()
    tone: Tone = "no" if count == 0 else "yes" if count == len(rows) else "mixed"
    verdict = f"In {count} of {len(rows)} conditions"
    return _finding(f"When does `{method}` help?", " ".join(evidence), verdict, tone)


def _tests_of_suspects(table: pd.DataFrame) -> pd.DataFrame:
    """The planned rows, each with its gain in the matched cell, and any effect beyond that."""
    rows = table[table["method"].isin(CLAIMED)]
    first = rows[rows["suspect"] == "none"]
    plain = rows[rows["suspect"].isna()]

    def matched_gain(row: pd.Series) -> float:
        same_size = plain[(plain["train_size"] == row["train_size"]) & (row["suspect"] != "size")]
        cells = pd.concat([same_size, first])
        return float(cells[cells["method"] == row["method"]]["gain_pct"].iloc[0])

    tests = rows[rows["suspect"].isin(SUSPECTS)].copy()
    tests["matched_pct"] = tests.apply(matched_gain, axis=1)
    bar = tests["matched_pct"].clip(lower=0)
    tests["effect_pct"] = (tests["gain_pct"] - bar).where(tests["gain_low_pct"] > bar)
    return tests


def _suspect(suspect: str, rows: pd.DataFrame, table: pd.DataFrame) -> Finding:
    plain = table[(table["suspect"] == suspect) & (table["method"] == "backprop")].iloc[0]
    evidence = [
        f"With {condition(plain)}, `backprop` misreads {plain['train_error_pct']:.2f}% of its "
        f"training digits and {plain['error_pct']:.2f}% of the test digits."
    ]
    if suspect == "length":
        evidence.append(f"Its held-out loss ends {plain['overfit_pct']:.0f}% above its least.")
    evidence += [
        f"`{row['method']}` gains {_gain(row)}, against {row['matched_pct']:+.2f} without that."
        for _, row in rows.iterrows()
    ]
    supported = list(rows.dropna(subset="effect_pct")["method"])
    answer: tuple[str, Tone] = "No" if set(rows["claim"]) == {"loss"} else "Not clearly", "no"
    if supported:
        answer = ("Yes", "yes") if len(supported) == len(rows) else ("For one of the two", "mixed")
    return _finding(SUSPECTS[suspect], " ".join(evidence), *answer)


def _stopping(flattery: pd.DataFrame) -> Finding:
    least, most = flattery["gain_pct"].agg(["min", "max"])
    is_telling = most >= TELLING_FLATTERY_PCT
    return _finding(
        "Could stopping at the pass that is best on the test digits, a bad practice, fake a gain?",
        f"It lowers the errors of `double_backprop` and `smoothing` by {least:.2f} to {most:.2f} "
        "points. That shows as a gain only if `backprop` is not stopped in the same way.",
        "Yes, by half a point or more" if is_telling else "By under half a point",
        "yes" if is_telling else "no",
    )


def _explanation(table: pd.DataFrame, tests: pd.DataFrame, flattery: pd.DataFrame) -> Finding:
    possible = tests[tests["suspect"].isin(COULD_EXPLAIN)]
    support = possible.groupby("suspect")["effect_pct"].max().dropna()
    if (most := flattery["gain_pct"].max()) >= TELLING_FLATTERY_PCT:
        support["stopping"] = most
    ours = table[table["suspect"] == "none"].set_index("method")["error_pct"]
    lead = {m: built_in_methods()[m].paper_pct - ours[m] for m in ("backprop", *CLAIMED)}
    evidence = "Against the paper's figures, our errors are {} points.".format(
        ", ".join(f"{-points:+.2f} (`{method}`)" for method, points in lead.items())
    )
    if lead["backprop"] > max(abs(lead[method]) for method in CLAIMED):
        evidence += " The gap lies mostly in the paper's plain network, which is worse than ours."
    if len(support):
        verdict = COULD_EXPLAIN[str(support.idxmax())].capitalize()
        evidence += (
            " Of the conditions that the paper could have had, the one named adds most to a gain: "
            f"{support.max():+.2f} points."
        )
    else:
        verdict = "None of the suspects"
        evidence += " No condition that the paper could have had clearly adds to either gain."
    return _finding("What best explains the paper's gains?", evidence, verdict, "mixed")


def _gain(row: pd.Series) -> str:
    return describe_gain(*row[["gain_pct", "gain_low_pct", "gain_high_pct"]])


def _finding(question: str, evidence: str, verdict: str, tone: Tone) -> Finding:
    return Finding(question, "section 12", evidence, verdict, tone, section="gains")


def context(results: Results) -> dict[str, Any]:
    return {"condition": condition}
