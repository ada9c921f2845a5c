"""All of a run's findings, for the page and as findings.md."""

from usps_srm.reporting.findings import Finding
from usps_srm.reporting.method_findings import local_findings, modern_findings, paper_findings
from usps_srm.reporting.results import Results
from usps_srm.reporting.study import load_study


def all_findings(results: Results) -> dict[str, list[Finding]]:
    """By heading."""
    findings = {
        "The paper's error rates": list(paper_findings(results)),
        "Beyond 1991": list(modern_findings(results)),
        "Local against global": list(local_findings(results)),
    }
    for study in map(load_study, results.study_ids):
        findings.setdefault(study.heading, []).extend(study.find(results))
    return {heading: group for heading, group in findings.items() if group}


def to_markdown(findings: dict[str, list[Finding]]) -> str:
    """A finding is one line."""
    return "\n".join(
        f"## {heading}\n\n" + "".join(f"- {f.claim} **{f.verdict}.** {f.evidence}\n" for f in group)
        for heading, group in findings.items()
    )
