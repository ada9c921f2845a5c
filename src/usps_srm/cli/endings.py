"""A run's last words."""

import os
import re
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from usps_srm.runs.folder import Run

MOST_ERRORS = 5
MOST_LINES = 12  # of one error

LOCKED = (
    "Error: this folder is locked, by a run that is still going or by one that was killed.\n"
    "If no other run is using it, go on with `usps-srm resume` and the same arguments."
)
INCOMPLETE = (
    "Error: a run was killed here, and left some files incomplete.\n"
    "Go on with `usps-srm resume` and the same arguments."
)
STOPPED = "\nStopped. Finished jobs are kept: the same command goes on from here."
MEND = "Mend the cause and run the same command again: finished jobs are kept."


def print_results(run: Run, rules: Collection[str]) -> None:
    """`rules` are those that the run was asked for: other files may be an earlier run's."""
    if "tabulate_errors" not in rules:
        return
    print(f"\n{_read(run.markdown_file)}")
    if "write_report" in rules:
        findings = _read(run.findings_file)
        # On a screen, the evidence after each verdict would push the table out of sight.
        print(re.sub(r"(?<=\.\*\*) .*", "", findings) if sys.stdout.isatty() else findings)
    for warning in run.data().warnings:
        print(f"Warning: {warning}")
    print(f"All results are in {run.folder}/.")
    if "write_report" in rules:
        print(f"The report, for any browser: {run.report_file}")
    if "track_results" in rules:
        in_make = "make dashboard, or " if "MAKELEVEL" in os.environ else ""
        print(f"The dashboard: {in_make}usps-srm dashboard")


def errors_in(logs: Iterable[Path], since: float) -> list[str]:
    """Snakemake's account of a failed job buries its message, and a cluster never shows it."""
    recent = sorted(log for log in logs if log.exists() and log.stat().st_mtime >= since)
    return list(dict.fromkeys(filter(None, map(_error_in, recent))))


def _error_in(log: Path) -> str:
    text = _read(log).rstrip()
    if "Traceback (most recent call last)" in text:
        return f"{text.splitlines()[-1]} (the traceback is in {log})"
    return text.partition("\nError: ")[2].strip()


def silent_failure(rule: str, remark: str) -> str:
    """`remark` is what the executor had to say, if anything."""
    if not remark:
        return (
            f"{rule} ended without a message, as a job does that is killed for lack of memory. "
            "If so, try fewer --cores."
        )
    is_short = any(state in remark for state in ("TIMEOUT", "OUT_OF_MEMORY"))
    advice = "\nAsk for more with --set-resources RULE:runtime=MINUTES RULE:mem_mb=MB."
    return f"{rule}: {remark.strip()}{advice}" if is_short else remark.strip()


def print_errors(messages: list[str]) -> None:
    for message in messages[:MOST_ERRORS]:
        print("\nError:", "\n".join(message.splitlines()[:MOST_LINES]), file=sys.stderr)
    if len(messages) > MOST_ERRORS:
        print(f"\nThe logs have {len(messages) - MOST_ERRORS} more errors.", file=sys.stderr)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
