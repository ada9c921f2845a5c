import pytest


@pytest.fixture(autouse=True)
def own_store(monkeypatch):
    """Keeps a developer's own tracking server out of the tests."""
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "")
