"""A user's code is imported as Python would import it, and apart from all else."""

import os
import pickle
import py_compile
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from usps_srm.own_code import load

WAYS_TO_IMPORT = [
    "import utils\ndef f(): return utils.X",
    "def f():\n from utils import X\n return X",
    "import importlib\ndef f(): return importlib.import_module('ut' + 'ils').X",
    "def f(): return __import__('utils').X",
    "from . import utils\ndef f(): return utils.X",
]


@pytest.mark.parametrize("code", WAYS_TO_IMPORT)
def test_each_file_gets_the_helper_beside_it(write, code):
    write({"v1/net.py": code, "v2/net.py": code, "v3/net.py": code})
    write({"v1/utils.py": "X = 1", "v2/utils.py": "X = 2", "utils.py": "X = 'root'"})
    path = list(sys.path)
    methods = [load(f"{folder}/net.py:f") for folder in ("v1", "v2", "v3")]
    assert [method() for method in methods] == [1, 2, "root"]
    assert sys.path == path
    assert not {"net", "utils"} & set(sys.modules)


def test_two_projects_each_get_their_own_module(write):
    write({"a/mine.py": "X = 1", "b/mine.py": "X = 2"})
    assert [load("mine.X", Path(root)) for root in "aba"] == [1, 2, 1]


def test_only_an_edit_loads_afresh_even_if_it_keeps_size_and_time(write):
    write({"net.py": "from utils import X\nclass Net: x = X", "utils.py": "X = 1"})
    py_compile.compile("utils.py")
    before, time = load("net.py:Net"), Path("utils.py").stat().st_mtime_ns
    assert load("net.py:Net") is before
    write({"utils.py": "X = 2"})
    os.utime("utils.py", ns=(time, time))
    assert (before.x, load("net.py:Net").x) == (1, 2)


def test_a_users_file_does_not_stand_in_for_a_library_elsewhere(write, monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    write({"net.py": "from colorsys import X", "colorsys.py": "X = 1"})
    assert load("net.py:X") == 1
    assert hasattr(__import__("colorsys"), "rgb_to_hsv")


def test_a_plain_folder_does_not_hide_a_library(write):
    write({"net.py": "from yaml import safe_load", "yaml/notes.txt": ""})
    assert load("net.py:safe_load") is __import__("yaml").safe_load


@pytest.mark.parametrize("source", ["lab.nets.a.X", "lab.nets.a:X", "lab/nets/a.py:X", "lab.C.X"])
def test_packages(write, source):
    write({"lab/__init__.py": "class C: X = 3", "lab/b.py": "from .c import Y", "lab/c.py": "Y=3"})
    write({"lab/nets/a.py": "import lab.b\nfrom lab import c\nX = min(lab.b.Y, c.Y)"})
    assert load(source) == 3


@pytest.mark.parametrize(
    "change", ["sys.path.insert(0, 'lib')", "sys.path.append('lib')", "sys.path = ['lib']"]
)
def test_a_change_of_sys_path_holds_for_that_code_alone(write, change):
    write({"net.py": f"import sys\n{change}\ndef f():\n import far\n return far.X"})
    write({"lib/far.py": "X = 4"})
    path = list(sys.path)
    assert load("net.py:f")() == 4
    assert sys.path == path


def test_a_failed_import_is_tried_again(write):
    write({"net.py": "from late import X"})
    with pytest.raises(ModuleNotFoundError, match="No module named 'late'"):
        load("net.py:X")
    write({"late.py": "X = 5"})
    assert load("net.py:X") == 5


def test_objects_can_be_pickled_here_and_for_a_worker(write):
    point = "from __future__ import annotations\nimport dataclasses\n"
    point += "@dataclasses.dataclass\nclass Point:\n x: int"
    write({"my net.v2.py": "import sys\nsys.path.append('lib')\nfrom shapes import Point"})
    write({"lib/shapes.py": point})
    made = load("my net.v2.py:Point")(6)
    assert pickle.loads(pickle.dumps(made)) == made
    worker = [sys.executable, "-c", "import pickle, sys; print(pickle.load(sys.stdin.buffer))"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output(worker, input=pickle.dumps(made), env=environment)
    assert printed.strip() == b"Point(x=6)"


@pytest.mark.parametrize("reader", ["pickle.load(open(P, 'rb'))", "joblib.load(P)"])
def test_a_file_that_the_users_own_script_pickled_can_be_read(write, reader):
    write({"net.py": f"import joblib, pickle\nP = 'saved.pkl'\ndef f(): return {reader}"})
    write({"lab/parts.py": "class Scaler: factor = 7", "saved.pkl": "clab.parts\nScaler\n."})
    assert load("net.py:f")().factor == 7
    load("net.py:f")
    assert "lab" not in sys.modules


def test_an_archive_on_sys_path(write, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    write({"net.py": "import sys\nsys.path.insert(0, 'lib.zip')\nfrom zipped_helper import X"})
    with ZipFile("lib.zip", "w") as archive:
        archive.writestr("zipped_helper.py", "X = 8")
    assert load("net.py:X") == 8
