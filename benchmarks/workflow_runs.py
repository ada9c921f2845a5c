"""The real workflow, timed from outside, with each job's CPU time and memory."""

import os
import re
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

JOBS = "usps_srm.workflow.jobs"  # whose argument is the rule
POLL_SECONDS = 0.5
ROW = re.compile(r"^(\w+) +[\d.]+% test error", re.MULTILINE)


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: Counter[str] = field(default_factory=Counter)  # by step
    peak_mb: Counter[str] = field(default_factory=Counter)
    row_seconds: dict[str, float] = field(default_factory=dict)  # until each was on screen


def run_workflow(folder: Path, *arguments: str) -> Cost:
    folder.mkdir(parents=True, exist_ok=True)
    cost, cpu = Cost(), {}
    start = time.perf_counter()
    with (folder / "benchmark.log").open("w") as log:
        command = [sys.executable, "-m", "usps_srm", "run", *arguments]
        own_store = os.environ | {"MLFLOW_TRACKING_URI": ""}  # never the user's server
        workflow = psutil.Popen(command, cwd=folder, env=own_store, stdout=log, stderr=log)
        while not _ends_within(workflow, POLL_SECONDS):
            for row in ROW.findall(Path(log.name).read_text(errors="replace")):
                cost.row_seconds.setdefault(row, time.perf_counter() - start)
            with suppress(psutil.Error):
                for process in [workflow, *workflow.children(recursive=True)]:
                    if not (command_line := process.cmdline()):
                        continue  # it is exiting, and would count a second time as Snakemake
                    step = _step(command_line)
                    cpu[process.pid, step] = sum(process.cpu_times()[:2])
                    cost.peak_mb[step] = max(cost.peak_mb[step], process.memory_info().rss // 2**20)
    cost.seconds = time.perf_counter() - start
    if workflow.wait():
        sys.exit(f"The workflow failed:\n{(folder / 'benchmark.log').read_text()[-3000:]}")
    for (_, step), seconds in cpu.items():
        cost.cpu_seconds[step] += seconds
    return cost


def _ends_within(process: psutil.Popen, seconds: float) -> bool:
    with suppress(psutil.TimeoutExpired):
        process.wait(seconds)
        return True
    return False


def _step(command: list[str]) -> str:
    if JOBS not in command:
        return "snakemake"
    return command[command.index(JOBS) + 1]
