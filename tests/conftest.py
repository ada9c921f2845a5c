"""Imports only pytest at the top, so that test_cuda.py runs on a bare GPU machine."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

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
