"""What `make` installs, and what it says beforehand."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from itertools import chain

import pytest
from packaging.requirements import Requirement
from packaging.version import Version
from projects import ROOT

from usps_srm.cli import platforms

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
DEPENDENCIES = PROJECT["dependencies"]
needs_make = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")


@pytest.mark.parametrize(
    ("system", "machine", "release", "expected"),
    [
        ("Linux", "x86_64", "2.28", None),
        ("Linux", "aarch64", "2.41", None),
        ("Darwin", "arm64", "14.0", None),
        ("Linux", "x86_64", "2.17", "glibc 2.17"),
        ("Linux", "x86_64", "", "no glibc"),
        ("Linux", "ppc64le", "2.34", "ppc64le"),
        ("Darwin", "x86_64", "15.1", "macOS 15.1 on x86_64"),
        ("Darwin", "arm64", "13.6", "macOS 13.6"),
        ("Windows", "AMD64", "", "Windows"),
    ],
)
def test_a_platform_without_wheels_is_named(monkeypatch, system, machine, release, expected):
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr("platform.libc_ver", lambda: ("glibc" if release else "", release))
    monkeypatch.setattr("platform.mac_ver", lambda: (release, (), machine))
    assert expected in platforms.fault() if expected else platforms.fault() is None


def test_pip_refuses_the_same_pythons():
    oldest, newest = platforms.OLDEST_PYTHON[1], platforms.NEWEST_PYTHON[1]
    assert PROJECT["requires-python"] == f">=3.{oldest},<3.{newest + 1}"


@needs_make
def test_make_installs_nothing_under_a_python_without_wheels(tmp_path):
    (tmp_path / "src/usps_srm/cli").mkdir(parents=True)
    for file in (
        "Makefile",
        "pyproject.toml",
        "requirements.lock",
        "src/usps_srm/cli/platforms.py",
    ):
        shutil.copy(ROOT / file, tmp_path / file)
    (tmp_path / "python3.15").write_text(
        f"#!/bin/sh\nexec '{sys.executable}' -c 'import runpy, sys; sys.version_info = (3, 15); "
        """runpy.run_path(sys.argv[-1], run_name="__main__")' "$@"\n"""
    )
    (tmp_path / "python3.15").chmod(0o755)
    command, environment = ["make", "PYTHON=./python3.15"], {"PATH": os.environ["PATH"]}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode != 0 and "this is Python 3.15" in done.stderr
    assert "Installing" not in done.stdout and not (tmp_path / ".venv").exists()


def test_the_lock_file_pins_every_dependency_within_its_range():
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert all(re.fullmatch(r"==[^+,*]+", str(pin.specifier)) for pin in pins)
    for wanted in map(Requirement, chain(DEPENDENCIES, *PROJECT["optional-dependencies"].values())):
        versions = [str(pin.specifier)[2:] for pin in pins if pin.name == wanted.name]
        assert versions and all(v in wanted.specifier for v in versions), f"make lock: {wanted}"


@needs_make
def test_make_tests_the_lower_end_of_every_dependency(tmp_path):
    (tmp_path / "uv").symlink_to(shutil.which("true"))
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    command = ["make", "install-lowest", f"LOWEST={tmp_path}"]
    subprocess.run(command, cwd=ROOT, env=environment, check=True, capture_output=True)
    assert (tmp_path / "lowest.txt").read_text().split() == [
        f"{wanted.name}=={min((bound.version for bound in wanted.specifier), key=Version)}"
        for wanted in map(Requirement, DEPENDENCIES)
    ]


@needs_make
@pytest.mark.parametrize(
    ("words", "config"),
    [
        (["reference"], ""),
        (["reference", "CONFIG=beyond"], "beyond"),
        (["reference-gains"], "gains"),
    ],
)
def test_make_copies_the_outcome_of_the_config_that_it_ran(words, config):
    environment = {"PATH": os.environ["PATH"], "CONFIG": "of another program"}
    plan = subprocess.check_output(["make", "-n", *words], cwd=ROOT, env=environment, text=True)
    run, copy = (line.split() for line in plan.splitlines()[-2:])
    assert run[run.index("all") + 1 :] == (["--configfile", config] if config else [])
    assert copy[2:] == ["usps_srm.cli.reference", *config.split()]
