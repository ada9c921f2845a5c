import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files into a project, which is the working folder."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    return write
