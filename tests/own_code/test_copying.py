"""The copy of a user's code that a logged model holds."""

import shutil
from pathlib import Path

import pytest

from usps_srm.own_code import copy_sources, load, watching

NET = "import sys\nsys.path += ['lib', '../beyond']\nimport beside, top, far, lab.part, kit.tool\n"
NET += "X = beside.X + top.X + far.X + lab.part.X + kit.tool.X"


@pytest.mark.parametrize(
    "source", ["v1/net.py:X", "{}/project/v1/net.py:X", "../outside/net.py:X", "link.py:X"]
)
def test_the_copy_loads_without_the_project(write, tmp_path, monkeypatch, source):
    for folder in ("project/v1", "outside"):
        write({f"all/{folder}/net.py": NET, f"all/{folder}/beside.py": "X = 1"})
    write({"all/project/top.py": "X = 2", "all/project/lib/far.py": "X = 4"})
    write({"all/src/lab/__init__.py": "", "all/src/lab/part.py": "X = 8"})
    write({"all/beyond/kit/__init__.py": "", "all/beyond/kit/tool.py": "X = 16"})
    monkeypatch.syspath_prepend(tmp_path / "all/src")
    root, source = Path("all/project"), source.format(tmp_path / "all")
    (root / "link.py").symlink_to("../outside/net.py")
    with watching(root) as seen:
        assert load(source, root) == 31
    copied = copy_sources(source, seen, root, Path("copy"))
    shutil.rmtree("all")
    assert load(copied, Path("copy")) == 31
