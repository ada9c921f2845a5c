"""What a run shows as it works: its plan, each row as it becomes known, and a progress bar."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from usps_srm.cli.diversion import Diversion
from usps_srm.cli.forecast import Forecast, Standing, Task, spell
from usps_srm.cli.launch import SHOW_LOG
from usps_srm.common.errors import UserError
from usps_srm.workflow.costs import Costs
from usps_srm.workflow.plan import Plan

POLL_SECONDS = 0.5
MOST_NOTICES = 10  # warnings and failures; the logs have the rest
BAR = "{percentage:3.0f}% |{bar}| {elapsed}{desc}"


class Progress(Diversion):
    """`standing` gives the state of every job. `cores` is None on a cluster."""

    def __init__(self, plan: Plan, standing: Callable[[], Standing], cores: int | None) -> None:
        self.plan, self.standing, self.cores = plan, standing, cores
        self.forecast = Forecast(Costs(plan), cores or 1)
        self.log = plan.run.log_file("snakemake")
        self._ended = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._done: set[Task] = set()
        self._notices: set[str] = set()
        self._is_estimated = False
        self._tenths = 0

    def begin(self) -> None:
        self.keep_in(self.log)
        standing = self.standing()
        self._earlier = {task for task, state in standing.items() if state == "done"}
        print(self._intention(standing), file=self.out)
        print(f"Snakemake's output goes to {self.log}; {SHOW_LOG} shows it.", file=self.out)
        self._bar = tqdm(total=1, file=self.err, bar_format=BAR, leave=False, disable=None)
        self._warn_of(self.log)
        self._show()
        self._watcher.start()

    def __exit__(self, *error: object) -> None:
        try:
            if self._watcher.ident:
                self._ended.set()
                self._watcher.join()
                self._bar.close()
        finally:
            super().__exit__(*error)

    def _watch(self) -> None:
        while not self._ended.wait(POLL_SECONDS):
            self._show()
        self._show()

    def _show(self) -> None:
        standing = self.standing()
        self.forecast.update(standing, time.monotonic())
        is_prepared = all(s == "done" for t, s in standing.items() if t.rule == "prepare_digits")
        if is_prepared and not self._is_estimated and not self._ended.is_set():
            self._is_estimated = True
            self._say(f"{self._estimate()}\n")
        for task, state in sorted(standing.items(), key=lambda item: self._place(item[0])):
            if state == "failed" and not self._ended.is_set():
                self._notify(f"{task.rule} failed. Its cause follows when the other jobs end.")
            elif state == "done" and task not in self._done:
                self._done.add(task)
                if task.rule == "score_method":
                    self._show_row(task.method)
                if task not in self._earlier:
                    self._warn_of(task.log)
        if self._is_estimated and not self._ended.is_set():
            self._show_share()

    def _intention(self, standing: Standing) -> str:
        config = self.plan.config
        rules = [task.rule for task, state in standing.items() if state != "done"]
        parts = []
        if methods := rules.count("score_method"):
            seeds = _counted(config.seeds, "seed")
            parts.append(f"train and test {_counted(methods, 'method')} with {seeds}")
        if studies := sum(f"plot_{study}" in rules for study in config.studies):
            parts.append(f"do {_counted(studies, 'study', 'studies')}")
        if "write_report" in rules:
            parts.append("write the report")
        *others, last = parts or [f"do {_counted(len(rules), 'job')}"]
        steps = f"{', '.join(others)} and {last}" if others else last
        return (
            f"This run will {steps}.\nData set: {config.dataset}. Results: {self.plan.run.folder}/"
        )

    def _estimate(self) -> str:
        took = spell(self.forecast.seconds_left)
        if not self.cores:
            return f"On one core it would take {took}. Here that depends on the queue."
        own = ", or longer if your own methods are slow" if self.plan.config.own_methods else ""
        return f"It should take {took} on {_counted(self.cores, 'core')}{own}."

    def _place(self, task: Task) -> int:
        rows = self.plan.config.methods
        return rows.index(task.method) if task.method in rows else -1

    def _show_row(self, method: str) -> None:
        with suppress(UserError):  # the job that reads it next will say what is wrong
            result = self.plan.run.result(method)
            width = max(map(len, [method, *self.plan.config.methods]))
            paper = "" if result.paper_pct is None else f"   paper: {result.paper_pct:g}%"
            self._say(f"{method:{width}} {result.error_pct:6.2f}% test error{paper}")

    def _show_share(self) -> None:
        share = self.forecast.share
        left = f", {spell(self.forecast.seconds_left)} left" if self.cores else ""
        if not self._bar.disable:
            self._bar.n = share
            self._bar.set_description_str(left)
        elif self._tenths < int(10 * share) < 10:  # off a terminal: at most nine lines
            self._tenths = int(10 * share)
            self._say(f"[{share:.0%} done{left}]")

    def _warn_of(self, log: Path) -> None:
        with suppress(OSError):
            for line in log.read_text(encoding="utf-8", errors="replace").splitlines():
                if line.startswith("Warning: "):
                    self._notify(line)

    def _notify(self, line: str) -> None:
        if line not in self._notices:
            self._notices.add(line)
            if len(self._notices) <= MOST_NOTICES:
                self._say(line)
            elif len(self._notices) == MOST_NOTICES + 1:
                self._say(f"More warnings are in {self.plan.run.log_folder}/.")

    def _say(self, line: str) -> None:
        self._bar.clear()
        print(line, file=self.out)
        self._bar.refresh()


def _counted(count: int, one: str, several: str = "") -> str:
    return f"{count} {one if count == 1 else several or one + 's'}"
