import pytest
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
        project = Project.create(folder, methods=["backprop", "knn"], own_methods=OWN)
        for name, text in SOURCES.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        project.run()

    return run_once("small", make)
