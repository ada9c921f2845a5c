"""Which of the published test errors our runs support."""

from collections.abc import Iterator

from usps_srm.reporting.findings import Finding, Tone
from usps_srm.reporting.method_findings import duel
from usps_srm.reporting.results import Results
from usps_srm.studies.period.sources import TEST

CONTINUED = "double_backprop_continued", "backprop_continued"


def findings(results: Results) -> Iterator[Finding]:
    table = results.studies["period"]
    judged = table[(table["measure"] == TEST) & (table["verdict"] != "not judged")]
    for method, rows in judged.groupby("method", sort=False):
        ours, supported = rows.iloc[0], rows["source"][rows["verdict"] == "supported"]
        figures = ", ".join(f"{row.as_printed}% ({row.source})" for row in rows.itertuples())
        tone: Tone = "no" if supported.empty else "yes" if len(supported) == len(rows) else "mixed"
        yield Finding(
            f"Which published test error does `{method}` support?",
            "section 12",
            f"Trained on {results.data.train_count} digits it misreads {ours['ours']:.2f}%, and "
            f"one more seed would give {ours['low']:.2f} to {ours['high']:.2f}. Published, "
            f"with printed digits in training too: {figures}.",
            {"yes": "All", "no": "None"}.get(tone) or f"Only {' and '.join(supported)}",
            tone,
            section="period",
        )
    if set(CONTINUED) <= results.methods.keys():
        claim = "Does training on by double backpropagation beat plain training on?"
        yield duel(results, *CONTINUED, claim, "section 12")
