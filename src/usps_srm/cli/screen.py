"""Turns Snakemake's log records into a progress bar, under `--logger usps-srm`.

Without that logger nothing is heard here, and a run's last words are printed at once.
"""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from usps_srm.cli import endings
from usps_srm.cli.launch import SHOW_LOG
from usps_srm.cli.progress import Progress
from usps_srm.workflow.resources import Resources
from usps_srm.workflow.step import Step

# Snakemake says these after every failure, whatever its cause.
GENERIC = ("At least one job did not complete", "Exiting because a job", "Error in ")
# And these after Ctrl-C and SIGTERM. Its `onerror` handler is not told why it is called.
STOPPING = ("Terminating processes on user request", "Will exit after finishing currently")


class Screen:
    def __init__(self) -> None:
        self.is_shown = False  # the logger sets it
        self.is_stopped = False  # by the user
        self.errors: list[str] = []  # of no job, such as a scheduler's refusal
        self.if_idle: Callable[[], None] = lambda: None
        self._progress: Progress | None = None
        self._held: list[str] = []  # Snakemake's words, until it is known where they belong
        self._last_words: Callable[[], None] | None = None
        self._jobs: dict[int, Step] = {}
        self._failures: dict[int, tuple[str, str]] = {}  # the rule, and the executor's remark

    def begin(self, resources: Resources, due: list[Step], cores: int | None) -> None:
        if self.is_shown:
            run = resources.plan.run
            self._by_log = {step.filled(run.log_file(step.log)): step for step in due}
            run.log_folder.mkdir(parents=True, exist_ok=True)
            self._log = run.log_file("snakemake").open("w", encoding="utf-8", buffering=1)
            print(f"Snakemake's output goes to {self._log.name}; {SHOW_LOG} shows it.", flush=True)
            self._progress = Progress(resources, due, cores)

    def overhear(self, record: logging.LogRecord) -> None:
        """With any logger."""
        self.is_stopped |= str(record.msg).startswith(STOPPING)

    def hear(self, record: Any, text: str) -> None:
        """From the logger's thread."""
        self._held.append(text)
        event = getattr(record, "event", None)
        if self._progress:
            with suppress(OSError):  # a full disk, which the last words name
                self._release(self._log)
            self._follow(self._progress, record, event)
        elif event == "job_started" or not self.is_shown:  # so no progress is to come
            self.is_shown = False
            self._release(sys.stderr)
        elif record.levelno >= logging.WARNING:
            print(self._held.pop(), file=sys.stderr)
            self.errors += [text] if record.levelno >= logging.ERROR else []
        elif text.startswith("Nothing to be done"):
            self._held, self._last_words = [], self.if_idle

    def end_with(self, last_words: Callable[[], None]) -> None:
        if self._progress:
            self._last_words = last_words  # after the records that are still on their way
        else:
            last_words()

    def refuse(self) -> None:
        """The run ends with a message of ours, which Snakemake's preamble would only bury."""
        self._last_words = lambda: None

    def close(self) -> None:
        if progress := self._progress:
            progress.close()
            with suppress(OSError):
                self._log.close()
        if self._last_words:
            self._last_words()
        elif progress:
            endings.print_errors(self.errors)
            print(f"\n{endings.MEND if self.errors else endings.STOPPED}", file=sys.stderr)
        elif not self.errors:  # a command that runs no job, such as --lint
            self._release(sys.stderr)
        self._progress, self._held = None, []
        self.refuse()

    def silent_failures(self) -> list[str]:
        """Of our jobs, for when their logs say nothing."""
        ours = [failure for job, failure in self._failures.items() if job in self._jobs]
        return sorted({endings.silent_failure(*failure) for failure in ours})

    def users_failures(self) -> list[str]:
        rules = {rule for job, (rule, _) in self._failures.items() if job not in self._jobs}
        return [
            f"your rule {rule} failed. Its output is above, or in its log; "
            f"{self._log.name} has Snakemake's account."
            for rule in sorted(rules)
        ]

    def _follow(self, progress: Progress, record: Any, event: str | None) -> None:
        if event == "job_info" and record.log and (step := self._by_log.get(Path(record.log[0]))):
            self._jobs[record.jobid] = step
            progress.started(step, record.created)
        elif event == "job_finished":
            self._failures.pop(record.job_id, None)  # a retry has mended it
            if step := self._jobs.get(record.job_id):
                progress.finished(step, record.created)
        elif event == "job_error" and not self.is_stopped:
            # The command that follows may hold a password.
            remark = (record.rule_msg or "").partition("sbatch call:")[0]
            if remark or record.jobid not in self._failures:
                self._failures[record.jobid] = record.rule_name, remark
            progress.notify(f"{record.rule_name} failed. Its cause follows when the run ends.")
        elif record.levelno >= logging.ERROR and event in (None, "error"):
            message = record.getMessage().strip()
            if not any(words in message for words in GENERIC) and "RuleException" not in message:
                self.errors.append(message)

    def _release(self, file: Any) -> None:
        while self._held:
            print(self._held.pop(0), file=file)


SCREEN = Screen()
