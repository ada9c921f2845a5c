"""What a run shows as it works: each method's error as it becomes known, and a progress bar."""

import threading
import time
from contextlib import suppress

from tqdm import tqdm

from usps_srm.cli.endings import warnings_in
from usps_srm.cli.forecast import Forecast, spell
from usps_srm.cli.openings import counted
from usps_srm.common.errors import UserError
from usps_srm.workflow.job import REUSED
from usps_srm.workflow.resources import Resources
from usps_srm.workflow.step import Step

MOST_NOTICES = 10  # warnings and failures; the logs have the rest
BAR = "{percentage:3.0f}% |{bar}| {elapsed}{desc}"


class Progress:
    """`cores` is None on a cluster."""

    def __init__(self, resources: Resources, due: list[Step], cores: int | None) -> None:
        self.resources, self.plan, self.cores = resources, resources.plan, cores
        self.forecast = Forecast(list(due), cores or 1)
        self._notices: set[str] = set()
        self._tenths = 0
        self._lock, self._ended = threading.RLock(), threading.Event()
        self._bar = tqdm(total=1, bar_format=BAR, leave=False, disable=None)
        if not any(step.rule == "prepare_digits" for step in due):
            self._estimate()
        threading.Thread(target=self._tick, daemon=True).start()

    def started(self, step: Step, now: float) -> None:
        with self._lock:
            self.forecast.started[step] = now

    def finished(self, step: Step, now: float) -> None:
        log = step.filled(self.plan.run.log_file(step.log))
        with (
            self._lock,
            suppress(OSError, UserError),
        ):  # a later job will say what is wrong
            self.forecast.finish(step, now, was_reused=REUSED.encode() in log.read_bytes())
            if step.rule == "prepare_digits":
                self._estimate()
            for warning in warnings_in([log]):
                self.notify(warning)
            if step.rule == "score_method":
                self._show_error(step.wildcards["method"])
            self._show_share()

    def notify(self, line: str) -> None:
        if line not in self._notices:
            self._notices.add(line)
            if len(self._notices) <= MOST_NOTICES:
                self._say(line)
            elif len(self._notices) == MOST_NOTICES + 1:
                self._say(f"More warnings are in {self.plan.run.log_folder}/.")

    def close(self) -> None:
        with self._lock:
            self._ended.set()
            self._bar.close()

    def _tick(self) -> None:
        while not self._ended.wait(1):
            with self._lock:
                if not self._ended.is_set():
                    self._show_share()

    def _estimate(self) -> None:
        """Only once the digits are prepared is their number known."""
        took = spell(self.forecast.at(time.time(), self.resources.size())[1])
        if not self.cores:
            self._say(f"On one core it would take {took}. Here that depends on the queue.\n")
            return
        own = ", longer if your methods are slow" if self.plan.config.own_methods else ""
        cores = counted(self.cores, "core")
        self._say(f"It should take {took} on {cores}, less if fits are reused{own}.\n")

    def _show_error(self, method: str) -> None:
        result, width = (
            self.plan.run.result(method),
            max(map(len, self.plan.config.methods or [""])),
        )
        paper = "" if result.paper_pct is None else f"   paper: {result.paper_pct:g}%"
        self._say(f"{method:{width}} {result.error_pct:6.2f}% test error{paper}")

    def _show_share(self) -> None:
        share, seconds = self.forecast.at(time.time(), self.resources.size())
        left = f", {spell(seconds)} left" if self.cores else ""
        if not self._bar.disable:
            self._bar.n = max(self._bar.n, share)
            self._bar.set_description_str(left)
        elif self._tenths < int(10 * share) < 10:  # off a terminal: at most nine lines
            self._tenths = int(10 * share)
            self._say(f"[{share:.0%} done{left}]")

    def _say(self, line: str) -> None:
        self._bar.clear()
        print(line, flush=True)
        self._bar.refresh()
