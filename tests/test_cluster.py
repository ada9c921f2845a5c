"""The profiles on a real one-node SLURM, and what the rules ask of a machine."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from projects import ROOT, Project

pytestmark = pytest.mark.slow

SLURM_UP = ROOT.parent / "shared/slurm-up.sh"
PROFILE = ROOT / "workflow/profiles/slurm/config.yaml"
RESULTS = "results/my run"
# Spaces, quotes, a list and a $ must all reach the node, which reads the Snakefile again.
OVERRIDES = [
    "--config",
    "name=my run",
    "train=Ann's digits.npz",
    "test=$HOME.npz",
    "methods=[local_srm]",
    """grids={"local_srm": {'decay': [1e-1, 3e-2]}}""",
]
ON_SLURM = [
    *("--profile", "workflow/profiles/slurm"),
    *("--default-resources", "slurm_partition=gpu", "slurm_account=lab"),
    *("--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"),
]


@dataclass(frozen=True)
class Slurm:
    environment: dict[str, str]

    def call(self, *command):
        return subprocess.check_output(command, env=self.environment, text=True)

    def jobs(self):
        lines = self.call("scontrol", "--oneliner", "show", "job").splitlines()
        jobs = [dict(re.findall(r"(?:^| )(\w+)=(\S*)", line)) for line in lines]
        return {job["JobId"]: job for job in jobs if "JobId" in job}

    def start(self, project, *arguments):
        """With an interpreter whose path holds a space, as after `make` in such a folder."""
        command = [project.folder / ".venv/bin/python", *project.command(*arguments, cores=1)[1:]]
        with (project.folder / "output").open("w") as output:
            return subprocess.Popen(
                ["timeout", "--kill-after", "10", "600", *command, *ON_SLURM, *OVERRIDES],
                cwd=project.folder,
                env=project.environment | {k: self.environment[k] for k in ("PATH", "SLURM_CONF")},
                stdout=output,
                stderr=subprocess.STDOUT,
            )


@pytest.fixture(scope="module")
def slurm():
    if not SLURM_UP.exists():
        pytest.skip("../shared/slurm-up.sh, which starts a one-node SLURM, is missing")
    if os.geteuid() != 0 or not shutil.which("slurmctld", path=f"{os.environ['PATH']}:/usr/sbin"):
        pytest.skip("starting SLURM needs root and Debian's slurmctld, slurmd and munge")
    # munge refuses a socket in a private folder, and pytest's are.
    folder = tempfile.mkdtemp(prefix="slurm", dir="/tmp")
    Path(folder).chmod(0o755)
    environment = os.environ | {
        "SLURM_TEST_PORT": str(two_free_ports()),
        "SLURM_CONF": f"{folder}/slurm.conf",
        "PATH": f"{folder}/bin:{os.environ['PATH']}",
    }
    subprocess.run(["bash", SLURM_UP, "start", folder], env=environment, check=True)
    yield Slurm(environment)
    subprocess.run(["bash", SLURM_UP, "stop", folder], env=environment, check=True)
    shutil.rmtree(folder)


def two_free_ports():
    for port in range(16817, 17000, 2):
        with socket.socket() as first, socket.socket() as second:
            try:
                first.bind(("127.0.0.1", port))
                second.bind(("127.0.0.1", port + 1))
            except OSError:
                continue
        return port
    raise RuntimeError("no two free ports for SLURM")


def create_project(folder):
    project = Project.create(folder)
    shutil.copy(folder / "train.npz", folder / "Ann's digits.npz")
    shutil.copy(folder / "test.npz", folder / "$HOME.npz")
    (folder / ".venv").symlink_to(sys.prefix)
    return project


@pytest.fixture(scope="module")
def recovered(slurm, tmp_path_factory):
    """A run whose first training job was cancelled once it had begun, and SLURM's record of it."""
    project = create_project(tmp_path_factory.mktemp("cluster") / "my project")
    short = [f"{RESULTS}/methods/{method}/selection.json" for method in ("knn", "nadaraya_watson")]
    with slurm.start(project, f"{RESULTS}/predictions.csv", *short) as run:
        while run.poll() is None and not any(project.folder.glob(f"{RESULTS}/logs/backprop/*/*/*")):
            time.sleep(0.05)
        slurm.call("scancel", submissions(slurm.jobs(), "validate_backprop")[0]["JobId"])
    assert run.returncode == 0, (project.folder / "output").read_text()[-6000:]
    return project, slurm.jobs()


def submissions(jobs, rule):
    return [jobs[number] for number in sorted(jobs, key=int) if rule in jobs[number]["Comment"]]


def gpus(job):
    request = re.search(r"gpu[:=](\d+)", job.get("TresPerJob", ""))
    return int(request[1]) if request else 0


def test_a_cancelled_job_is_submitted_again_with_more_time(recovered):
    cancelled, retried = submissions(recovered[1], "validate_backprop")
    assert (cancelled["JobState"], retried["JobState"]) == ("CANCELLED", "COMPLETED")
    assert retried["TimeLimit"] > cancelled["TimeLimit"]


def test_slurm_predicts_what_a_local_run_does(recovered, tmp_path):
    local = create_project(tmp_path)
    local.run(f"{RESULTS}/predictions.csv", *OVERRIDES)
    for name in ("predictions.csv", "error_table.csv"):
        on_slurm = (recovered[0].folder / RESULTS / name).read_text()
        assert on_slurm == (local.folder / RESULTS / name).read_text()


def test_submissions_are_grouped_and_carry_their_needs(recovered):
    jobs = recovered[1]
    (prepare,) = submissions(jobs, "prepare_digits")
    assert "split_folds" in prepare["Comment"]
    (on_pixels,) = submissions(jobs, "validate_knn")
    assert "validate_nadaraya_watson" in on_pixels["Comment"]
    assert not submissions(jobs, "select_candidate")
    for job in jobs.values():
        assert (job["Partition"], job["Account"], job["NumCPUs"]) == ("gpu", "lab", "1")
        assert job["TimeLimit"] != "UNLIMITED" and "MinMemoryNode" in job
        assert gpus(job) == 0


def test_the_gpu_profile_asks_for_one_gpu_for_torchs_jobs_only(slurm, recovered):
    project, earlier = recovered
    methods = ("smoothing", "max_margin")
    targets = [f"{RESULTS}/methods/{method}/selection.json" for method in methods]
    slurm.start(project, *targets, "--retries", "0", "--profile", "workflow/profiles/gpu").wait()

    jobs = {number: job for number, job in slurm.jobs().items() if number not in earlier}
    requests = {method: {gpus(job) for job in submissions(jobs, method)} for method in methods}
    assert requests == {"smoothing": {1}, "max_margin": {0}}
    # This GPU is a fake: the jobs must say so, not train on the CPU.
    last_words = (project.folder / "output").read_text().rpartition("Exiting because")[2]
    assert "finds no CUDA device" in last_words
    assert (project.folder / targets[-1]).exists()

    local = f"{RESULTS}/methods/local_srm/selection.json"  # whose networks this GPU cannot train
    planned = project.run(local, "--dry-run", "--profile", "workflow/profiles/gpu", *OVERRIDES)
    assert re.search(r"rule validate_local_srm:\n(    .*\n)*    resources:.*gpu=1", planned.output)


def test_every_rule_stays_on_the_submitting_host_or_has_a_time_limit(tmp_path):
    project = Project.create(tmp_path)
    with (tmp_path / "Snakefile").open("a") as snakefile:
        snakefile.write(
            "\nimport json\n"
            "Path('rules.json').write_text(json.dumps({r.name: {'resources': list(r.resources),"
            " 'local': r.name in workflow._localrules, 'file': r.snakefile}"
            " for r in workflow.rules if r.is_shell}))\n"
        )
    project.run("--list-rules")
    rules = json.loads((tmp_path / "rules.json").read_text())
    for name, rule in rules.items():
        assert rule["local"] or {"runtime", "mem_mb"} <= set(rule["resources"]), name
        if name == "fetch_usps" or rule["file"].endswith("tracking.smk"):
            assert rule["local"], name
    # A group would send a local rule to the cluster.
    assert not any(rules[name]["local"] for name in yaml.safe_load(PROFILE.read_text())["groups"])


def test_the_command_ends_with_slurms_reason_for_refusing_a_job(slurm, tmp_path, monkeypatch):
    for name in ("PATH", "SLURM_CONF"):
        monkeypatch.setenv(name, slurm.environment[name])
    project = Project.create(tmp_path)
    wrong = [word.replace("partition=gpu", "partition=absent") for word in ON_SLURM]
    arguments = project.command("results/tiny/data/folds.npz", "--retries", "0", cores=1)[3:]
    run = project.python("-m", "usps_srm", "run", *arguments, *wrong, check=False)
    assert run.returncode != 0
    assert "invalid partition" in run.output.partition("\nError: ")[2].lower(), run.output


def hide_jobs(project, slurm, squeue):
    """With this shell script in the place of `squeue`."""
    (project.folder / "bin").mkdir()
    (project.folder / "bin/squeue").write_text(f"#!/bin/sh\n{squeue}\n")
    (project.folder / "bin/squeue").chmod(0o755)
    return Slurm(slurm.environment | {"PATH": f"{project.folder}/bin:{slurm.environment['PATH']}"})


def test_a_job_in_a_hidden_partition_is_found(slurm, tmp_path):
    """Root sees every partition, so this `squeue` plays what a user's would say."""
    project = create_project(tmp_path)
    as_a_user = f'case "$*" in *" --all"*) exec {shutil.which("squeue")} "$@";; esac'
    run = hide_jobs(project, slurm, as_a_user).start(project, f"{RESULTS}/data/train.npz")
    assert run.wait() == 0, (tmp_path / "output").read_text()[-3000:]


def test_a_run_does_not_wait_for_ever_on_a_job_that_it_cannot_see(slurm, tmp_path):
    project = create_project(tmp_path)
    project.edit("workflow/rules/workarounds_slurm.smk", "15 * 60", "0")
    run = hide_jobs(project, slurm, "exit 1").start(project, f"{RESULTS}/data/train.npz")
    assert run.wait() == 1
    assert "neither squeue nor sacct has listed" in (tmp_path / "output").read_text()


# torch's CPU build, posing as its CUDA build beside a card. No kernel runs on one that is too old.
POSING = """
import sys

if "snakemake" not in sys.orig_argv:
    import torch

    def ones(*shape, device=None, ones=torch.ones):
        if device == "cuda" and {is_too_old}:
            raise RuntimeError("CUDA error: no kernel image is available\\nAdvice")
        return ones(*shape)

    torch.cuda.is_available, torch.ones = lambda: True, ones
"""


def with_a_card(folder, monkeypatch, is_too_old):
    project = Project.create(folder)
    (folder / "src/sitecustomize.py").write_text(POSING.format(is_too_old=is_too_old))
    (folder / "src/torch-0.dist-info").mkdir()
    (folder / "src/torch-0.dist-info/METADATA").write_text("Version: 2.13.0\n")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return project


@pytest.mark.parametrize("is_too_old", [False, True])
def test_planning_and_jobs_agree_on_whether_a_card_works(tmp_path, monkeypatch, is_too_old):
    project = with_a_card(tmp_path, monkeypatch, is_too_old)
    planned = project.run("results/tiny/methods/backprop/selection.json", "--dry-run").output
    assert ("gpu=1" in planned) != is_too_old
    script = "from usps_srm.estimators.devices import *; print(resolve_device('auto'))"
    in_a_job = project.python("-c", script).output
    assert in_a_job.split()[-1] == ("cpu" if is_too_old else "cuda")
    assert ("no kernel image" in in_a_job) == is_too_old


def test_device_cuda_on_a_card_that_is_too_old_is_refused_before_any_job(tmp_path, monkeypatch):
    project = with_a_card(tmp_path, monkeypatch, is_too_old=True)
    run = project.run("--config", "device=cuda", check=False)
    assert run.returncode != 0 and not run.jobs
    assert "cannot compute on this GPU (CUDA error: no kernel image is available)" in run.output
