"""Imports only pytest at the top, so that test_cuda.py runs on a bare GPU machine."""

import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as in the workflow's jobs


@pytest.fixture(autouse=True)
def own_imports(monkeypatch):
    """Loading a logged model or a user's class adds its folder, which later tests must not find."""
    monkeypatch.setattr("sys.path", list(sys.path))


@pytest.fixture(scope="session")
def usps_folder():
    for folder in (ROOT / "resources/usps", ROOT.parent / "shared/usps"):
        if (folder / "zip.train.gz").exists() and (folder / "zip.test.gz").exists():
            return folder
    pytest.skip("USPS is in neither resources/usps nor ../shared/usps")


def pytest_collection_modifyitems(items):
    for item in items:
        if {"run_once", "browser"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def run_once(tmp_path_factory):
    """Makes a project that all of xdist's workers share. Copy it before changing or running it."""
    from filelock import FileLock
    from projects import Project

    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared

    def project(name, make):
        folder = shared / name / "my project"
        with FileLock(shared / f"{name}.lock"):
            if not (shared / f"{name}.done").exists():
                make(folder)
                (shared / f"{name}.done").touch()
        return Project(folder)

    return project


@pytest.fixture(scope="session")
def finished(run_once):
    """Every method and study, in a path with a space."""
    from projects import EVERYTHING, Project

    everything = {key: EVERYTHING[key] for key in ("methods", "studies")}
    return run_once("finished", lambda folder: Project.create(folder, **everything).run())


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
