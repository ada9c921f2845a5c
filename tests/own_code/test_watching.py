"""What a user's code depends on is seen, and nothing else is."""

import json
import py_compile
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest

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
    assert libraries(seen) == [f"PyYAML=={version('PyYAML')}"]

    write({"utils.py": "X = 1  # a comment", "unused.py": "Y = 1", "more/b.txt": "unread"})
    assert changes(seen) == []
    write({"a.txt": "2", "more/c.txt": "", "v1/utils.py": ""})
    monkeypatch.delenv("SECRET")
    assert changes(seen) == ["a.txt", "more/", "v1/utils.py", "the environment variable SECRET"]
    assert changes(seen, code_only=True) == ["v1/utils.py"]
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
