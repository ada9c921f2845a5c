"""A run's last words."""

import os
import shutil
import sys
import textwrap
from collections.abc import Collection, Iterable
from pathlib import Path

from usps_srm.reporting import WIDTH
from usps_srm.runs.folder import Run

MOST_ERRORS = 5
MOST_LINES = 12  # of one error
FULL_BYTES = 10**6  # with less free, the disk counts as full

STOPPED = "Stopped. Finished jobs are kept: the same command goes on from here."
MEND = "Mend the cause and run the same command again: finished jobs are kept."


def print_results(run: Run, rules: Collection[str], warnings: list[str]) -> None:
    """`rules` are those that the run was asked for."""
    lines = []
    if "tabulate_errors" in rules:
        from usps_srm.reporting.brief import brief  # late, as it imports pandas

        print(f"\n{brief(run).rstrip()}\n")
        warnings = [*warnings, *(f"Warning: {warning}" for warning in run.data().warnings)]
        lines.append(f"The whole table: {run.markdown_file}")
    if "write_report" in rules:
        lines.append(f"The report, for any browser: {run.report_file}")
    if "track_results" in rules:
        in_make = "make dashboard, or " if "MAKELEVEL" in os.environ else ""
        lines.append(f"The dashboard: {in_make}usps-srm dashboard")
    for line in [*dict.fromkeys(warnings), *lines]:
        print(textwrap.fill(line, WIDTH, break_long_words=False, break_on_hyphens=False))


def warnings_in(logs: Iterable[Path], since: float = 0) -> list[str]:
    lines = [line for log in _recent(logs, since) for line in _read(log).splitlines()]
    return list(dict.fromkeys(line for line in lines if line.startswith("Warning: ")))


def full_disk(folder: Path) -> list[str]:
    """Then a job cannot even write its message."""
    is_full = shutil.disk_usage(folder.parent).free < FULL_BYTES
    return [f"the disk of {folder} is full. `usps-srm clean` may free some of it."] * is_full


def errors_in(logs: Iterable[Path], since: float) -> list[str]:
    """Snakemake's account of a failed job buries its message, and a cluster never shows it."""
    return list(dict.fromkeys(filter(None, map(_error_in, _recent(logs, since)))))


def _recent(logs: Iterable[Path], since: float) -> list[Path]:
    return [log for log in logs if log.exists() and log.stat().st_mtime >= since]


def _error_in(log: Path) -> str:
    text = _read(log).rstrip()
    if "\nKeyboardInterrupt" in text:
        return ""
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
