"""What the error table says of the paper's claims."""

from collections.abc import Iterator

import pandas as pd

from usps_srm.methods import built_in_methods
from usps_srm.protocol.published import (
    BEST_PUBLISHED_BY,
    BEST_PUBLISHED_PCT,
    PAPER_BASELINE,
    PAPER_TRAIN_COUNT,
)
from usps_srm.protocol.statistics import (
    claim_verdict,
    gain_columns,
    gain_verdict,
    level_verdict,
    paired_gain,
)
from usps_srm.reporting.findings import ANSWERS, Finding, Tone, describe_gain
from usps_srm.reporting.results import Results

LEVELS: dict[str, tuple[str, Tone]] = {
    "better": ("Better than the paper", "yes"),
    "consistent": ("Consistent with the paper", "yes"),
    "worse": ("Worse than the paper", "no"),
}
GAINS: dict[str, tuple[str, Tone]] = {
    "gain": ("The gain shows", "yes"),
    "no clear gain": ("The gain does not show", "no"),
    "loss": ("The gain does not show: it is a loss", "no"),
}
RECORDS: dict[str, tuple[str, Tone]] = {
    "better": ("Yes", "yes"),
    "consistent": ("No, but it is not clearly worse", "mixed"),
    "worse": ("No: it is worse", "no"),
}
CLAIMS = {"ruled out": "rules out", "not ruled out": "does not rule out", "exceeded": "exceeds"}
RULED_OUT: dict[str, tuple[str, Tone]] = {
    "gain": ("The gain shows, but is smaller", "mixed"),
    "no clear gain": ("A gain of that size is ruled out", "no"),
}


def paper_findings(results: Results) -> Iterator[Finding]:
    """Section 12's figures. Other data sets have none."""
    published = results.table.dropna(subset="paper_pct")
    for _, row in published.iterrows():
        yield _level(row, results.data.train_count)
    if plain := results.methods.get(PAPER_BASELINE):  # whatever the table's baseline is
        for method, row in published.drop(PAPER_BASELINE, errors="ignore").iterrows():
            gain = gain_columns(
                plain.wrong, results.methods[str(method)].wrong, groups=plain.groups
            )
            claimed = plain.result.paper_pct - row["paper_pct"]
            yield _claimed_gain(pd.Series({**row, **gain, "paper_gain_pct": claimed}), results)
    if "local_srm" in published.index and len(published) > 2:
        rival = published["error_pct"].drop("local_srm").idxmin()
        claim = "Local learning is the best of the paper's methods."
        yield duel(results, "local_srm", rival, claim, "section 12")


def modern_findings(results: Results) -> Iterator[Finding]:
    ours = results.table[results.table["family"] == "modern"]  # a user's row may have such a name
    for method, name in (("modern_cnn", "a network of today"), ("committee", "the committee")):
        if results.is_usps and method in ours.index:
            yield _against_the_record(ours.loc[method], name)


def local_findings(results: Results) -> Iterator[Finding]:
    """Each local method against the very network whose features it uses."""
    table = results.table.dropna(subset="base_gain_verdict")
    for method, features in (("local_srm", "the 1991 network's"), ("modern_local", "modern")):
        if method in table.index:
            row = table.loc[method]
            gain = describe_gain(*row[["base_gain_pct", "base_gain_low_pct", "base_gain_high_pct"]])
            yield Finding(
                f"Does local learning beat global on {features} features?",
                "sections 9 to 11",
                _compare(results, method, row["base"], gain),
                *ANSWERS[row["base_gain_verdict"]],
                section="fixes",
            )
    if {"local_srm", "local_srm_pointwise"} <= results.methods.keys():
        criterion = results.methods["local_srm_pointwise"].result.setting["criterion"]
        claim = f"Does choosing anew for each digit, by `{criterion}`, beat one choice for all?"
        yield duel(results, "local_srm_pointwise", "local_srm", claim, "section 11")


def _title(row: pd.Series) -> str:
    return built_in_methods()[row["method"]].about.capitalize()


def _caveat(row: pd.Series) -> str:
    remarks = {
        "continues": " It trained on from the weights of `{}`.",
        "caveat": " It was {}.",
        "edge": " Its winner is on an edge of its grid: {}.",
    }
    return "".join(text.format(row[key]) for key, text in remarks.items() if pd.notna(row.get(key)))


def _level(row: pd.Series, train_count: int) -> Finding:
    side = "at or under" if row["error_pct"] <= row["paper_pct"] else "above"
    return Finding(
        f"{_title(row)} gives {row['paper_pct']:g}% error.",
        "section 12",
        f"Trained on {train_count} digits, `{row['method']}` misreads {row['error_pct']:.2f}% "
        f"(95% interval {row['ci_low_pct']:.2f} to {row['ci_high_pct']:.2f}), "
        f"a mean {side} the paper's." + _caveat(row),
        *LEVELS[row["verdict"]],
        section="table",
    )


def _against_the_record(row: pd.Series, name: str) -> Finding:
    low, high = row["ci_low_pct"], row["ci_high_pct"]
    level = level_verdict((low, high), BEST_PUBLISHED_PCT)
    verdict, tone = RECORDS[level]
    if level == "consistent" and row["error_pct"] < BEST_PUBLISHED_PCT:
        verdict = "By its mean, but not clearly"
    return Finding(
        f"Does {name} beat the best published error, {BEST_PUBLISHED_PCT}%?",
        BEST_PUBLISHED_BY,
        f"`{row['method']}` misreads {row['error_pct']:.2f}%. Its 95% interval, {low:.2f} to "
        f"{high:.2f}, {'includes' if level == 'consistent' else 'excludes'} {BEST_PUBLISHED_PCT}%.",
        verdict,
        tone,
        section="table",
    )


def _claimed_gain(row: pd.Series, results: Results) -> Finding:
    plain = results.table.loc[PAPER_BASELINE]
    verdict, tone = GAINS[row["gain_verdict"]]
    claim = claim_verdict((row["gain_low_pct"], row["gain_high_pct"]), row["paper_gain_pct"])
    if claim == "ruled out" and row["gain_verdict"] != "loss":
        verdict, tone = RULED_OUT[row["gain_verdict"]]
    gain = describe_gain(*row[["gain_pct", "gain_low_pct", "gain_high_pct"]])
    return Finding(
        f"{_title(row)} gains {row['paper_gain_pct']:.2f} points on plain backpropagation.",
        "section 12",
        f"`{row['method']}` gains {gain} on `{PAPER_BASELINE}`, which {CLAIMS[claim]} the paper's. "
        f"Our baseline trained on {results.data.train_count} digits and misreads "
        f"{plain['error_pct']:.2f}%; the paper's trained on {PAPER_TRAIN_COUNT} and misreads "
        f"{plain['paper_pct']:g}%." + _caveat(row),
        f"{verdict}, on our baseline",
        tone,
        section="table",
    )


def duel(results: Results, method: str, rival: str, claim: str, source: str) -> Finding:
    ours, theirs = results.methods[method], results.methods[rival]
    gain, (low, high) = paired_gain(theirs.wrong, ours.wrong, groups=ours.groups)
    evidence = _compare(results, method, rival, describe_gain(100 * gain, 100 * low, 100 * high))
    return Finding(claim, source, evidence, *ANSWERS[gain_verdict((low, high))], section="table")


def _compare(results: Results, method: str, rival: str, gain: str) -> str:
    errors = results.table["error_pct"]
    return (
        f"`{method}` misreads {errors[method]:.2f}% and `{rival}` {errors[rival]:.2f}%: "
        f"a gain of {gain}."
    )
