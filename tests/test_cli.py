"""The `usps-srm` command. test_first_run.py runs the workflow through it."""

import os
import subprocess
import sys

import pytest
from projects import ROOT

from usps_srm import __version__
from usps_srm.cli import launch
from usps_srm.cli.launch import snakemake_arguments

COMMAND = [sys.executable, "-m", "usps_srm"]


def call(*words, **variables):
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src")} | variables
    return subprocess.run([*COMMAND, *words], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("words", "expected"),
    [(["--version"], __version__), (["--help"], "dashboard"), (["run", "--help"], "thorough")],
)
def test_help_and_version_import_no_large_library(words, expected):
    done = call(*words, PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 0 and expected in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"numpy", "torch", "mlflow", "snakemake", "pydantic"}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([], "COMMAND"),
        (["check", "absent.csv"], "Error: Cannot read absent.csv"),
        (["check", "absent.csv", "--pixel-range", "0", "nan"], "'nan' is not a finite number"),
        (["run", "--configfile", "quik"], "Ours are beyond, config, "),
        (["run", "--config", "grids.knn.neighbours=3"], "a nested key is written as"),
        (["run", "--config", "dataset=digits", "-C", "seeds=1"], "give --config once"),
        (["check", "x" * 300], "File name too long"),
        (["run", "--configfile", "x" * 300], "File name too long"),
        (["dashboard", "--port", "70000"], "'70000' is not a port"),
    ],
)
def test_a_fault_is_named_without_a_traceback(words, expected):
    done = call(*words)
    assert done.returncode != 0
    assert expected in done.stderr and "Traceback" not in done.stderr


def test_check_takes_a_range_and_shows_any_label_on_any_terminal(tmp_path):
    rows = [f"{label}," + ",".join(["-1"] * 60 + ["0.5"] * 4) for label in ("七", "八") * 3]
    (tmp_path / "a.csv").write_text("\n".join(rows), encoding="utf-8")
    done = call("check", tmp_path / "a.csv", "--pixel-range", "-1", "2", PYTHONIOENCODING="ascii")
    assert done.returncode == 0, done.stderr
    assert "\\u4e03: 3" in done.stdout and "Pixel range: -1 to 2" in done.stdout


def test_shipped_configs_and_profiles_are_found_by_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "thorough.yaml").touch()
    (tmp_path / "slurm").mkdir()  # a folder of logs, say: no profile
    words = "quick --configfile quick config/quick.yaml thorough.yaml --profile=slurm -R gpu"
    quick = str(ROOT / "config/quick.yaml")
    assert snakemake_arguments(words.split()) == [
        *("--logger", "usps-srm", "--snakefile", str(ROOT / "Snakefile"), "quick"),
        *("--configfile", quick, quick, "thorough.yaml"),
        *(f"--profile={ROOT / 'workflow/profiles/slurm'}", "-R", "gpu"),
    ]


@pytest.mark.parametrize(
    ("words", "is_added"),
    [("", True), ("-n --config seeds=2", True), ("-c2", False), ("--profile slurm", False)],
)
def test_a_run_takes_all_cores_unless_told_otherwise(words, is_added, monkeypatch):
    started = []
    monkeypatch.setattr("os.execv", lambda _, command: started.extend(command))
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr(launch, "find_cache", lambda: None)
    launch.run(words.split())
    assert ("--cores all" in " ".join(started)) == is_added


def test_an_argument_longer_than_any_file_name_reaches_snakemake():
    setting = f"grids={{knn: {{neighbours: {list(range(1, 100))}}}}}"
    assert snakemake_arguments(["--show-log", "--config", setting])[2:] == ["--config", setting]
