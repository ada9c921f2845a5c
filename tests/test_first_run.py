"""What `usps-srm run` shows, from its first line to its last, and where it can run."""

import os
import pty
import re
import signal
import subprocess
import sys
import termios
import time
from contextlib import suppress

import pandas as pd
import pytest
from projects import TABLE, Project

from usps_srm.reporting.brief import brief
from usps_srm.runs.folder import Run

pytestmark = pytest.mark.slow

COMMAND = [sys.executable, "-P", "-m", "usps_srm"]
NO_USER = "import pwd\n\ndef nobody(uid):\n    raise KeyError(uid)\n\npwd.getpwuid = nobody\n"
FAILING = """
import os, signal, time
from sklearn.dummy import DummyClassifier

class Killed(DummyClassifier):
    def fit(self, X, y):
        os.kill(os.getpid(), signal.SIGKILL)

class Endless(DummyClassifier):
    def fit(self, X, y):
        open("training", "w").close()
        time.sleep(900)
"""
FAILING_RULE = """
rule mine:
    output:
        "mine.txt",
    shell:
        "exit 3"
"""


def command(project, *arguments, verb="run", cores=1):
    return [*COMMAND, verb, *project.command(*arguments, cores=cores)[3:]]


def run(project, *arguments, verb="run", check=True):
    return project.execute(command(project, *arguments, verb=verb), check)


def start(project, *arguments, **streams):
    return subprocess.Popen(
        command(project, *arguments),
        cwd=project.folder,
        env=project.environment,
        start_new_session=True,
        # A shell's background job ignores Ctrl-C, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **streams,
    )


def wait_for(path, process):
    while not path.exists():
        assert process.poll() is None
        time.sleep(0.01)


@pytest.fixture(scope="module")
def first(run_once):
    """From a notebook's shell in a container, beside files that are named as libraries are."""

    def make(folder):
        project = Project.create(folder / 'a {b} $c "d" é:%#*[x]', methods=["knn", "backprop"])
        for library in ("mlflow", "torch", "yaml", "tqdm"):
            (project.folder / f"{library}.py").write_text("raise SystemExit('not the library')")
        (project.folder / "src/sitecustomize.py").write_text(NO_USER)
        unwanted = "LOGNAME", "USER", "LNAME", "USERNAME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"
        environment = {k: v for k, v in project.environment.items() if k not in unwanted} | {
            "PYTHONPATH": "src",
            "HOME": os.devnull,
            "MPLBACKEND": "module://absent_inline.backend_inline",
        }
        with (folder / "output").open("w") as output:
            status = subprocess.call(
                command(project), cwd=project.folder, env=environment, stdout=output, stderr=output
            )
        assert status == 0, (folder / "output").read_text()

    folder = run_once("first", make).folder
    return Project(next(folder.glob("a *"))), (folder / "output").read_text()


@pytest.fixture
def project(first, tmp_path):
    project = first[0].copy(tmp_path)
    for file in (*tmp_path.glob("*.py"), tmp_path / "src/sitecustomize.py"):
        file.unlink()
    return project


def test_it_says_what_it_will_do_then_each_row_then_where_to_look(first):
    project, output = first
    errors = pd.read_csv(project.folder / TABLE).set_index("method")["error_pct"]
    in_order = [
        "test 2 methods with 2 seeds",
        "It should take",
        *(f"\n{method} +{errors[method]:.2f}% test error\n" for method in ("backprop", "knn")),
        re.escape(brief(Run(project.results)).strip()),
        "results/tiny/report.html",
        "usps-srm dashboard\n$",
    ]
    assert re.search(".*".join(in_order), output, re.DOTALL), output
    assert "out of date" not in output
    assert output.count("% test error") == 2 and "\r" not in output
    assert len(output.splitlines()) < 50 and "jobid" not in output
    assert max(map(len, output.splitlines()[1:])) <= 100  # the first line is Snakemake's
    log = (project.results / "logs/snakemake.log").read_text()
    assert "Building DAG" in log and "(Rule: track_results)" in log


def test_with_nothing_to_do_it_ends_the_same_way_and_keeps_the_log(project):
    log = (project.results / "logs/snakemake.log").read_text()
    output = run(project, TABLE).output
    assert "Nothing to be done" in output and "\nknn " in output
    assert "report.html" not in output  # which was not asked for, and so may be old
    assert (project.results / "logs/snakemake.log").read_text() == log


@pytest.mark.parametrize("flag", ["--show-log", "--dry-run"])
def test_snakemakes_own_output_can_be_had(project, flag):
    output = run(project, TABLE, "--force", flag).output
    assert "rule tabulate_errors:" in output and "It should take" not in output


def test_a_terminal_gets_a_bar_and_a_row_its_papers_figure(project):
    project.edit("src/usps_srm/workflow/plan.py", "if is_papers_test_set else None", "")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with start(project, TABLE, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    assert process.returncode == 0, shown
    shares = [int(share) for share in re.findall(rb"\r *(\d+)% \|", shown)]
    assert shares == sorted(shares) and shares[-1] > shares[0]
    assert re.search(rb"backprop +\d+\.\d\d% test error +paper: 5\.1%", shown)


def test_a_failure_ends_with_its_cause_and_what_to_do(project):
    (project.folder / "train.npz").write_text("")
    done = run(project, TABLE, check=False)
    assert done.returncode != 0 and "Traceback" not in done.output
    ending = r"\nError: [^\n]*train\.npz.*out of date.*run the same command again"
    assert re.search(ending, done.output, re.DOTALL), done.output


def test_a_report_that_is_left_beside_a_new_table_is_named(project):
    output = run(project, TABLE, "--config", "methods=[knn]").output
    assert "report.html is out of date" in output and ".md is out of date" not in output


def test_a_job_that_is_killed_is_named(project):
    (project.folder / "failing.py").write_text(FAILING)
    project.configure(own_methods={"killed": {"sklearn": "failing.Killed"}})
    done = run(project, TABLE, check=False)
    assert done.returncode != 0
    assert "Error: validate_killed ended without a message" in done.output


def test_a_users_rule_that_fails_is_taken_neither_for_killed_nor_for_stopped(project):
    with (project.folder / "Snakefile").open("a") as file:
        file.write(FAILING_RULE)
    output = run(project, "mine.txt", TABLE, "--force", "--keep-going", check=False).output
    assert "Error: your rule mine failed" in output and "memory" not in output
    assert "Mend the cause" in project.run("mine.txt", check=False).output


def test_a_refusal_before_the_first_job_reaches_the_screen(project):
    done = run(project, TABLE, "--force", "--config", "tracking_uri=./mlruns", check=False)
    assert done.returncode != 0 and "Error: cannot log to" in done.output
    assert "This run will" not in done.output


def test_ctrl_c_says_that_the_same_command_goes_on(project):
    (project.folder / "failing.py").write_text(FAILING)
    project.configure(own_methods={"endless": {"sklearn": "failing.Endless"}})
    with start(project, TABLE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        wait_for(project.folder / "training", process)
        os.killpg(process.pid, signal.SIGINT)
        output = process.stdout.read().decode()
    assert process.returncode != 0 and output.endswith("goes on from here.\n"), output
    assert "Error" not in output
    project.configure(own_methods={})
    assert "\nknn " in run(project, TABLE, verb="resume").output
