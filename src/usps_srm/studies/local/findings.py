"""What the `local` study finds."""

from collections.abc import Iterator

import pandas as pd

from usps_srm.reporting.findings import Finding, Tone, describe_gain, holds
from usps_srm.reporting.results import Results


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
