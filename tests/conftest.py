"""Imports only pytest at the top, so that test_cuda.py runs on a bare GPU machine."""

import os
import shutil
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


@pytest.fixture(scope="session")
def usps_folder():
    for folder in (ROOT / "resources/usps", ROOT.parent / "shared/usps"):
        if (folder / "zip.train.gz").exists() and (folder / "zip.test.gz").exists():
            return folder
    pytest.skip("USPS is in neither resources/usps nor ../shared/usps")


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """Every method and study, run once in a path with a space. Copy it before changing it."""
    import yaml
    from projects import Project

    defaults = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    folder = tmp_path_factory.mktemp("finished") / "my project"
    project = Project.create(folder, methods=defaults["methods"], studies=defaults["studies"])
    project.run()
    return project


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
