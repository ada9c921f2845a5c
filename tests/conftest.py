import os
from pathlib import Path

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as in the workflow's jobs

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def usps_folder():
    for folder in (ROOT / "resources/usps", ROOT.parent / "shared/usps"):
        if (folder / "zip.train.gz").exists() and (folder / "zip.test.gz").exists():
            return folder
    pytest.skip("USPS is in neither resources/usps nor ../shared/usps")
