"""What the `gains` study's tables say, by the rules that docs/gains.md fixed beforehand."""

from collections.abc import Iterator

import pandas as pd

from usps_srm.measurements.gain_cells import CLAIMED, RIVALS
from usps_srm.planning.registry import built_in_methods
from usps_srm.reporting.findings import Finding, Tone, describe_gain
from usps_srm.reporting.results import Results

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
    claimed = table[table["method"].isin(CLAIMED)]
    for suspect, rows in claimed[claimed["suspect"].isin(SUSPECTS)].groupby("suspect", sort=False):
        yield _suspect(str(suspect), rows, table)
    flattery = controls[controls["control"] == BEST_EPOCH]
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
        yield _finding(f"Do local fits beat {rival}?", evidence, *_answer([row["gain_verdict"]]))
    if results.is_usps:
        yield _explanation(table, flattery)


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
    count = (rows["claim"] == "gain").sum()
    tone: Tone = "no" if count == 0 else "yes" if count == len(rows) else "mixed"
    verdict = f"In {count} of {len(rows)} conditions"
    return _finding(f"When does `{method}` help?", " ".join(evidence), verdict, tone)


def _suspect(suspect: str, rows: pd.DataFrame, table: pd.DataFrame) -> Finding:
    plain = table[(table["suspect"] == suspect) & (table["method"] == "backprop")].iloc[0]
    gains = " and ".join(f"`{row['method']}` {_gain(row)}" for _, row in rows.iterrows())
    evidence = (
        f"With {condition(plain)}, `backprop` misreads {plain['train_error_pct']:.2f}% of its "
        f"training digits and {plain['error_pct']:.2f}% of the test digits. The gains are {gains}."
    )
    return _finding(SUSPECTS[suspect], evidence, *_answer(list(rows["claim"])))


def _stopping(flattery: pd.DataFrame) -> Finding:
    is_telling = _flattery(flattery) >= TELLING_FLATTERY_PCT
    return _finding(
        "Could stopping at the pass that is best on the test digits, a bad practice, fake a gain?",
        f"It lowers a row's error by {flattery['gain_pct'].min():.2f} to "
        f"{flattery['gain_pct'].max():.2f} points.",
        "Yes, by half a point or more" if is_telling else "By under half a point",
        "yes" if is_telling else "no",
    )


def _explanation(table: pd.DataFrame, flattery: pd.DataFrame) -> Finding:
    shown = table[table["method"].isin(CLAIMED) & (table["claim"] == "gain")]
    support = shown[shown["suspect"].isin(COULD_EXPLAIN)].groupby("suspect")["gain_pct"].max()
    if _flattery(flattery) >= TELLING_FLATTERY_PCT:
        support["stopping"] = _flattery(flattery)
    ours = table[table["suspect"] == "none"].set_index("method")["error_pct"]
    lead = {m: built_in_methods()[m].paper_pct - ours[m] for m in ("backprop", *CLAIMED)}
    evidence = "Against the paper's figures, our errors are {} points.".format(
        ", ".join(f"{-points:+.2f} (`{method}`)" for method, points in lead.items())
    )
    if len(support):
        verdict = COULD_EXPLAIN[str(support.idxmax())].capitalize()
        evidence += f" Of the suspects, it gives the largest gain: {support.max():+.2f} points."
    else:
        verdict = "None of the suspects"
        evidence += " No condition that the paper could have had gives either method a gain."
    if lead["backprop"] > max(abs(lead[method]) for method in CLAIMED):
        evidence += " The gap lies mostly in the paper's plain network, which is worse than ours."
    return _finding("What best explains the paper's gains?", evidence, verdict, "mixed")


def _flattery(flattery: pd.DataFrame) -> float:
    return float(flattery[flattery["method"].isin(CLAIMED)]["gain_pct"].max())


def _answer(verdicts: list[str]) -> tuple[str, Tone]:
    if all(verdict == "gain" for verdict in verdicts):
        return "Yes", "yes"
    return ("For one of the two", "mixed") if "gain" in verdicts else ("Not clearly", "no")


def _gain(row: pd.Series) -> str:
    return describe_gain(*row[["gain_pct", "gain_low_pct", "gain_high_pct"]])


def _finding(question: str, evidence: str, verdict: str, tone: Tone) -> Finding:
    return Finding(question, "section 12", evidence, verdict, tone, section="gains")
