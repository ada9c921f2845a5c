import pytest
from projects import Project

TABLE = "results/tiny/error_table.csv"


@pytest.fixture(scope="session")
def tabulated(tmp_path_factory):
    """Two networks and a local method, run as far as the table."""
    project = Project.create(
        tmp_path_factory.mktemp("tabulated"), methods=["backprop", "smoothing", "local_srm"]
    )
    project.run(TABLE)
    return project


@pytest.fixture
def project(tabulated, tmp_path):
    return tabulated.copy(tmp_path)
