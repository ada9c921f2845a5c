"""What a user's code depends on is seen, and nothing else is."""

import json
import py_compile
import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

from usps_srm.own_code import changes, libraries, load, source_files, watching


def seen_by(source="net.py:f"):
    with watching() as seen:
        load(source)()
    return seen


def found(seen):
    return {name for name, digest in seen.items() if digest}


def test_all_is_seen_even_if_it_was_read_before_the_block(write, monkeypatch):
    code = "import os, yaml, numpy, utils\nA = open('a.txt').read()\nB = os.getenv('SECRET')\n"
    write({"v1/net.py": code + "def f(): os.listdir('more')", "utils.py": "X = 1"})
    write({"a.txt": "1", "more/b.txt": "", "unused.py": ""})
    monkeypatch.setenv("SECRET", "hunter2")
    first, seen = seen_by("v1/net.py:f"), seen_by("v1/net.py:f")
    assert json.dumps(first) == json.dumps(seen)
    assert "hunter2" not in json.dumps(seen)
    assert source_files(seen) == [Path("utils.py"), Path("v1/net.py")]
    assert libraries(seen) == ["PyYAML"]
    assert seen["library:PyYAML"] == version("PyYAML")

    write({"utils.py": "X = 1  # a comment", "unused.py": "Y = 1", "more/b.txt": "unread"})
    assert changes(seen) == []
    write({"a.txt": "2", "more/c.txt": "", "v1/utils.py": ""})
    monkeypatch.delenv("SECRET")
    assert changes(seen) == ["a.txt", "more/", "v1/utils.py", "the environment variable SECRET"]
    assert changes(seen, files_only=True) == ["a.txt", "v1/utils.py"]
    assert changes({"library:PyYAML": "0.1"}) == ["the library PyYAML"]


def test_a_project_can_move(write):
    write({"a/net.py": "def f(): open(__file__[:-2] + 'txt').close()", "a/net.txt": ""})
    with watching(Path("a")) as seen:
        load("net.f", Path("a"))()
    shutil.move("a", "b")
    assert changes(seen, Path("b")) == []
    assert changes(seen, Path("a")) == ["net.py", "net.txt"]


def test_what_the_code_wrote_and_what_others_read_is_not_seen(write):
    code = """
import os, tempfile, pathlib
def f():
    pathlib.Path("log.txt").write_text("1"), open("log.txt").close()
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile() as file:
        os.listdir(folder), open(file.name).close()
    open(os.__file__).close(), open(os.devnull).close()
    dict(os.environ), os.environ.get("OMP_NUM_THREADS")
"""
    write({"net.py": code, "run.txt": "", "other.py": "def f(): pass"})
    load("other.f")
    with watching() as seen:
        load("net.py:f")()
        Path("run.txt").read_text()
    assert found(seen) == {"net.py"}
    assert changes(seen) == []


@pytest.mark.parametrize(
    "code",
    [
        "import sys; sys.path.insert(0, 'lib'); import far",
        "import on_path",
        "import runpy; runpy.run_path('lib/far.py')",
        "import importlib.util as u; s = u.spec_from_file_location('x', 'lib/far.py')\n"
        "s.loader.exec_module(u.module_from_spec(s))",
    ],
)
def test_code_from_elsewhere_is_seen(write, monkeypatch, tmp_path, code):
    write({"net.py": f"{code}\nf = int", "lib/far.py": "", "lib/on_path.py": "import far"})
    py_compile.compile("lib/far.py")
    if "on_path" in code:
        monkeypatch.syspath_prepend(tmp_path / "lib")
    seen = seen_by()
    write({"lib/far.py": "X = 1"})
    assert changes(seen) == ["lib/far.py"]


def _database(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("create table digits (label)")


def _hdf5(path):
    with h5py.File(path, "w") as file:
        file["x"] = [1]


def _parquet(path):
    pytest.importorskip("pyarrow")
    pd.DataFrame({"x": [1]}).to_parquet(path)


READERS = {
    "import numpy; numpy.load(P, mmap_mode='r')": lambda path: np.save(path, [1]),
    "import numpy; numpy.fromfile(P)": lambda path: np.save(path, [1]),
    "import torch; torch.load(P)": lambda path: torch.save([1], path),
    "import pandas; pandas.read_csv(P)": lambda path: Path(path).write_text("x\n1"),
    "import pandas; pandas.read_parquet(P)": _parquet,
    "import pyarrow.parquet as pq; pq.read_table(P)": _parquet,
    "from PIL import Image; Image.open(P).close()": lambda p: Image.new("L", (1, 1)).save(p, "png"),
    "import sqlite3; sqlite3.connect(P).close()": _database,
    "import sqlite3; sqlite3.connect(f'file:{P}?mode=ro', uri=True).close()": _database,
    "import h5py; f = h5py.File(P); assert isinstance(f['x'].file, h5py.File); f.close()": _hdf5,
    "from h5py import File; File(mode='r', name=P).close()": _hdf5,
    "import tempfile; tempfile.NamedTemporaryFile().close(); open(P).close()": _database,
    "import concurrent.futures as c, numpy; [*c.ThreadPoolExecutor().map(numpy.load, [P])]": (
        lambda path: np.save(path, [1])
    ),
}


@pytest.mark.parametrize("code", READERS)
def test_a_file_is_seen_whatever_reads_it(write, code):
    READERS[code]("data.npy")
    write({"net.py": f"P = 'data.npy'\ndef f(): {code}"})
    seen = seen_by()
    assert changes(seen) == []
    write({"data.npy": "other"})
    assert changes(seen) == ["data.npy"]


def test_a_fits_own_checkpoints_and_logs_are_no_inputs(write):
    code = """
import h5py, importlib.metadata, os, sqlite3, time, torch, traceback
def f():
    time.sleep(0.05)  # longer than a tick of the file system's clock
    torch.save([1], "best.pt"), torch.load("best.pt")
    h5py.File("out.h5", "w").close(), h5py.File("out.h5").close()
    sqlite3.connect("log.db").execute("create table losses (loss)").connection.close()
    open("made.txt").close(), os.remove("made.txt")
    traceback.format_stack(), list(importlib.metadata.distributions(path=["."]))
"""
    write({"net.py": code, "made.txt": ""})
    seen = seen_by()
    assert found(seen) == {"net.py", "library:h5py"}
    assert changes(seen) == []


def test_a_variable_that_the_code_sets_is_no_change(write, monkeypatch):
    monkeypatch.setenv("MY_MODE", "")  # so that it is restored
    monkeypatch.delenv("MY_MODE")
    write({"net.py": "import os\ndef f(): os.environ.setdefault('MY_MODE', 'a')"})
    seen = seen_by()
    assert (seen["variable:MY_MODE"], changes(seen)) == (None, [])
    monkeypatch.setenv("MY_MODE", "b")
    assert changes(seen) == ["the environment variable MY_MODE"]


def test_what_an_installed_class_reads_is_seen(write):
    write({"a.png": ""})
    with watching() as seen, pytest.raises(OSError, match="cannot identify"):
        load("PIL.Image.open")("a.png")
    assert found(seen) == {"a.png", "library:pillow"}


def test_another_folder_on_pythonpath_is_a_change(write, monkeypatch, tmp_path):
    write({"net.py": "from lab import f", "a/lab.py": "f = int", "b/lab.py": "f = str"})
    monkeypatch.syspath_prepend(tmp_path / "a")
    seen = seen_by()
    assert (seen["module:lab"], changes(seen)) == ("a/lab.py", [])
    monkeypatch.syspath_prepend(tmp_path / "b")
    assert changes(seen, files_only=True) == ["the module lab"]
    assert load("net.py:f") is str
