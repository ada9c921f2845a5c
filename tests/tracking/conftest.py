import shutil

import pytest
from mlflow_stores import RECEIPT
from projects import Project

OWN = {
    "net": {"torch": "mine/net.py:Net"},
    "trees": {
        "sklearn": "woods.Trees",
        "features": "backprop",
        "grid": {"n_estimators": 5, "max_depth": [2, 9]},
    },
}
SOURCES = {
    "mine/net.py": """
import torch
from sizes import PIXELS

class Net(torch.nn.Sequential):
    def __init__(self, n_classes):
        super().__init__(torch.nn.Flatten(), torch.nn.Linear(PIXELS, n_classes))
""",
    "mine/sizes.py": "import tabulate\n\nPIXELS = 256\n",
    "../outside/far.py": """
import pathlib, sys
sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "library"))
from near import Base

class Far(Base):
    def fit(self, X, y):
        from late import fit
        return fit(super(), X, y)
""",
    "../outside/near.py": "from sklearn.linear_model import RidgeClassifier as Base\n",
    "../library/late.py": "def fit(model, X, y):\n    return model.fit(X, y)\n",
    "woods/__init__.py": "from .trees import Trees\n",
    "woods/trees.py": "from sklearn.ensemble import ExtraTreesClassifier as Trees\n",
}


@pytest.fixture(autouse=True)
def own_store(monkeypatch):
    """Keeps a developer's own tracking server out of the tests."""
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "")


@pytest.fixture(scope="session")
def small(run_once):
    """A row of each kind: with weights and without, ours and a user's."""

    def make(folder):
        project = Project.create(folder, methods=["backprop", "knn"])
        own = OWN | {"far": {"sklearn": f"{folder.parent}/outside/far.py:Far"}}  # so in a copy too
        project.configure(own_methods=own)
        for name, text in SOURCES.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        project.run_here(RECEIPT)

    return run_once("small", make)


@pytest.fixture
def project(small, tmp_path):
    """A copy of it, whose store still names the original's folder."""
    return small.copy(tmp_path / "a copy")


@pytest.fixture
def unlogged(project):
    (project.folder / "results/mlflow.db").unlink()
    shutil.rmtree(project.folder / "results/mlartifacts")
    return project
