"""All that the Snakefile needs of a run: its steps, and what happens before and after them."""

import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import Timeout

from usps_srm.cli import endings, openings
from usps_srm.cli.screen import SCREEN
from usps_srm.common.errors import UserError, plain_os_errors
from usps_srm.reporting.steps import report_steps
from usps_srm.runs.fit_store import FitStore
from usps_srm.runs.housekeeping import is_under_way, remove_leftovers, run_lock
from usps_srm.runs.migration import keep_a_copy, migrate
from usps_srm.tracking.steps import check_store, tracking_steps
from usps_srm.workflow import handover, slurm_commands
from usps_srm.workflow.config import read_config
from usps_srm.workflow.plan import Plan
from usps_srm.workflow.resources import Resources
from usps_srm.workflow.staleness import Staleness
from usps_srm.workflow.step import Step, needed
from usps_srm.workflow.steps import data_steps, method_steps, table_step


@contextmanager
def refusals() -> Iterator[None]:
    """End the run with the message alone."""
    try:
        with plain_os_errors():
            yield
    except UserError as error:
        SCREEN.refuse()
        sys.exit(f"Error: {error}")


class Session:
    def __init__(self, config: Mapping[str, Any]) -> None:
        self.plan = plan = Plan(read_config(config))
        self.run, self.started = plan.run, time.time()
        self.table, report = table_step(plan), report_steps(plan)
        self.page = report[-1]
        tracking = tracking_steps(plan, [*self.table.files, *self.page.files])
        methods = [step for name in plan.methods for step in method_steps(plan, name)]
        self.steps = needed(
            [*data_steps(plan), *methods, self.table, *report, *tracking], last=tracking[-1:]
        )
        self.resources, self.staleness = Resources(plan), Staleness(self.run.folder)
        self._is_taken = False
        self._slurm_notes: Path | None = None
        for step in self.steps:
            if step.aside:
                handover.set_aside(step.files[0], dict(step.aside))

    @property
    def files(self) -> list[Path]:
        return [file for step in self.steps for file in step.files]

    def steps_writing(self, files: Iterable[str]) -> list[Step]:
        wanted = set(map(Path, files))
        return [step for step in self.steps if step.files[0] in wanted]

    def safeguard(self) -> None:
        """As the Snakefile is read, since Snakemake deletes a job's outputs before it starts."""
        self._is_taken = is_under_way(self.run.folder)
        if not (self._is_taken and self.staleness.signal.exists()):
            self.staleness.renew_signal()
        if self._is_taken:
            return
        migrate(self.run.folder)
        if copy := keep_a_copy(self.run.folder):
            print(
                f"{self.run.folder}/ holds the results of an earlier release, which this one "
                f"would replace.\nA whole copy is now in {copy}/.",
                file=sys.stderr,
            )
        FitStore(self.run.folder.parent).adopt()

    def start(self, due: list[Step], cores: int | None, only_touches: bool) -> None:
        """`cores` is None on a cluster."""
        self._take_the_folder()
        if only_touches and (stale := [step.rule for step in due if self.staleness.is_stale(step)]):
            raise UserError(
                f"--touch cannot make the results of {stale[0]} current: they are missing, or were "
                "made from other settings, data or code. Run without it; finished fits are reused."
            )
        if not due or only_touches:
            return
        from usps_srm.workflow import preflight

        preflight.check_own_methods(self.plan)
        check_store(self.plan, will_log=any(step.rule.startswith("track_") for step in due))
        if cores:
            preflight.check_device(self.plan)
        else:
            handover.name_python_for_nodes()
            self._slurm_notes = slurm_commands.wrap_slurm_commands()
        print(openings.intention(self.plan, due, self.table), flush=True)
        SCREEN.begin(self.resources, due, cores)

    def succeed(self, asked: list[Step]) -> None:
        """`asked` are the steps behind the targets: other files may be an earlier run's."""
        self.tidy()
        SCREEN.end_with(lambda: self._show_results(asked))

    def fail(self) -> None:
        self.tidy()
        SCREEN.end_with(self._show_errors)

    def idle(self, asked: list[Step]) -> None:
        print(f"Nothing to be done: {self.run.folder}/ is up to date.")
        self._show_results(asked)

    def _show_results(self, asked: list[Step]) -> None:
        warnings = [] if SCREEN.is_shown else endings.warnings_in(self._logs(), self.started)
        endings.print_results(self.run, {step.rule for step in asked}, warnings)
        self._name_what_is_old()

    def _show_errors(self) -> None:
        on_slurm = slurm_commands.failures(self._slurm_notes) if self._slurm_notes else []
        messages = (
            endings.errors_in(self._logs(), self.started)
            or sorted({endings.silent_failure(*failure) for failure in on_slurm})
            or SCREEN.silent_failures()
        )
        messages += [*SCREEN.users_failures(), *SCREEN.errors]
        endings.print_errors([*endings.full_disk(self.run.folder), *messages])
        self._name_what_is_old()
        is_stopped = SCREEN.is_stopped and not messages
        print(f"\n{endings.STOPPED if is_stopped else endings.MEND}", file=sys.stderr)

    def _take_the_folder(self) -> None:
        try:
            self._lock = run_lock(self.run.folder)
            self._lock.acquire(timeout=2)
        except Timeout:
            self._is_taken = True
        if self._is_taken:
            raise UserError(
                f"a run is under way in {self.run.folder}/. Wait for its end, or give this one "
                "another name: add name=NAME to --config."
            )

    def _name_what_is_old(self) -> None:
        """After a failure or a partial target, or if files changed while the run was under way."""
        for file, last in ((self.run.markdown_file, self.table), (self.run.report_file, self.page)):
            jobs = (step.job(self.run.folder) for step in needed(self.steps, [last]))
            if file.exists() and not all(job.is_current() for job in jobs):
                print(f"\n{file} is out of date: a whole run would renew it.", flush=True)

    def tidy(self) -> None:
        """Once the table is this config's. Until then the earlier run stays as whole as it can."""
        if self.table.job(self.run.folder).is_current():
            remove_leftovers(self.run.folder, set(self.files))

    def _logs(self) -> list[Path]:
        return [step.filled(self.run.log_file(step.log)) for step in self.steps]
