import pytest
from projects import TABLE, Project


@pytest.fixture(scope="session")
def tabulated(run_once):
    """Two networks and a local method, run as far as the table."""
    methods = ["backprop", "smoothing", "local_srm"]
    return run_once("tabulated", lambda at: Project.create(at, methods=methods).run(TABLE))


@pytest.fixture
def project(tabulated, tmp_path):
    return tabulated.copy(tmp_path)
