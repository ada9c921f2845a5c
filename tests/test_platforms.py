"""What `make` says before it installs."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from projects import ROOT

from usps_srm.cli import platforms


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
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    oldest, newest = platforms.OLDEST_PYTHON[1], platforms.NEWEST_PYTHON[1]
    assert project["requires-python"] == f">=3.{oldest},<3.{newest + 1}"


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_make_installs_nothing_under_a_python_without_wheels(tmp_path):
    (tmp_path / "src/usps_srm").mkdir(parents=True)
    for file in ("Makefile", "pyproject.toml", "src/usps_srm/cli/platforms.py"):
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
