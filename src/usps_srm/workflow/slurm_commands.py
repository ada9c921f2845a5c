"""Stands on PATH between Snakemake's SLURM plugin and `sbatch`, `squeue` and `sacct`.

snakemake-executor-plugin-slurm 2.8 waits for ever when
- its status command fails, as `sacct` does without accounting: it then forgets its jobs;
- that command does not list a job, as `squeue` does not for hidden partitions and other clusters;
- `sacct` says `CANCELLED by 1000`, which it takes for a running job.
And Snakemake 9.27 drops the plugin's reason when a group of jobs is refused or killed.

So submissions and their ends are noted, and the status query is answered here. Any other call
passes through. This file runs as a script, and imports only the standard library.
"""

import atexit
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

UNSEEN_SECONDS = 15 * 60  # a controller's restart takes less
QUERY_SECONDS = 25  # the plugin allows 60 for the two
ENDED = {
    "COMPLETED": "",
    "FAILED": "failed. Its output is under .snakemake/slurm_logs/",
    "ERROR": f"was listed by neither squeue nor sacct for {UNSEEN_SECONDS // 60} minutes",
    **{state: f"ended as {state}" for state in ("CANCELLED", "TIMEOUT", "OUT_OF_MEMORY")},
}
FORMATS = {"squeue": "--format=%i|%T", "sacct": "--format=JobIdRaw,State"}  # as the plugin asks


def wrap_slurm_commands() -> Path:
    """For the rest of this process's life. Returns the folder of the wrappers and their notes."""
    Path(".snakemake").mkdir(exist_ok=True)  # a login node may run nothing from /tmp
    folder = Path(tempfile.mkdtemp(prefix="slurm_commands.", dir=".snakemake")).absolute()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for command in filter(shutil.which, ("sbatch", *FORMATS)):
        call = shlex.join([sys.executable, "-I", __file__, str(folder), command])
        (folder / command).write_text(f'#!/bin/sh\nexec {call} "$@"\n')
        (folder / command).chmod(0o700)
    os.environ["PATH"] = f"{folder}:{os.environ['PATH']}"
    return folder


def failures(folder: Path) -> list[tuple[str, str]]:
    """The submissions whose last attempt went wrong, each with SLURM's reason."""
    lines = (folder / "ends").read_text().splitlines() if (folder / "ends").exists() else []
    return [(job, reason) for job, reason in dict(map(json.loads, lines)).items() if reason]


def submit(folder: Path, arguments: list[str]) -> int:
    """Leaves a note, whose time stamp says when the job was last seen."""
    run, job = (arguments[arguments.index(flag) + 1] for flag in ("--job-name", "--comment"))
    done = subprocess.run(["sbatch", *arguments], capture_output=True, errors="replace")
    if done.returncode:
        _note_end(folder, job, f"SLURM refused a job. {done.stderr}")
    elif number := re.search(r"^(\d+)(;\S+)?$", done.stdout, re.MULTILINE):
        (folder / f"{number[1]}.job").write_text(json.dumps({"run": run, "job": job}))
    sys.stdout.write(done.stdout)
    sys.stderr.write(done.stderr)
    return done.returncode


def job_states(folder: Path, run: str, preferred: str) -> dict[str, str]:
    notes = {file: json.loads(file.read_text() or "{}") for file in folder.glob("*.job")}
    files = {file.stem: file for file, note in notes.items() if note.get("run") == run}
    states: dict[str, str] = {}
    for command in dict.fromkeys([preferred, *FORMATS]):
        states = _listed(command, run) | states
        seen = {job.partition("_")[0]: state for job, state in states.items()}  # 12_3: array 12
        if files.keys() <= seen.keys():
            break
    for number, file in files.items():
        if number in seen:
            file.touch()
        elif time.time() - file.stat().st_mtime > UNSEEN_SECONDS:
            seen[number] = states[number] = "ERROR"  # no state of SLURM's, but the plugin knows it
        if (state := seen.get(number, "")) in ENDED:
            reason = f"SLURM job {number} {ENDED[state]}." if ENDED[state] else ""
            _note_end(folder, notes[file]["job"], reason)
            file.unlink()
    return states


def _note_end(folder: Path, job: str, reason: str) -> None:
    with (folder / "ends").open("a") as ends:
        print(json.dumps([job, reason]), file=ends)


def _listed(command: str, run: str) -> dict[str, str]:
    since = str(date.today() - timedelta(days=2))
    options = {
        "squeue": ["--all", "--states=all"],
        "sacct": ["-X", "--parsable2", "--clusters=all", "--starttime", since, "--endtime=now"],
    }
    with suppress(OSError, subprocess.SubprocessError):
        listing = subprocess.check_output(
            [command, *options[command], FORMATS[command], "--noheader", "--name", run],
            env={key: value for key, value in os.environ.items() if not key.startswith("SQUEUE_")},
            text=True,
            timeout=QUERY_SECONDS,
        )
        return dict(re.findall(r"^ *(\S+)\|(\w+)", listing, re.MULTILINE))
    return {}


def main(folder: str, command: str, *words: str) -> None:
    os.environ["PATH"] = ":".join(place for place in os.get_exec_path() if place != folder)
    arguments = list(words)
    if command == "sbatch" and {"--parsable", "--job-name", "--comment"} <= set(arguments):
        sys.exit(submit(Path(folder), arguments))
    if FORMATS.get(command) in arguments and arguments[-2:-1] == ["--name"]:
        for job, state in job_states(Path(folder), arguments[-1], command).items():
            print(f"{job}|{state}")
    else:
        os.execvp(command, [command, *arguments])


if __name__ == "__main__":
    main(*sys.argv[1:])
