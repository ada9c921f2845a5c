"""Which edits a digest of code notices."""

import shutil
import subprocess
import sys

import pytest
from projects import ROOT

from usps_srm.common.digests import content_version
from usps_srm.runs.code import code_version, own_version


@pytest.fixture
def package(tmp_path, monkeypatch):
    copy = shutil.copytree(ROOT / "src/usps_srm", tmp_path / "usps_srm")
    monkeypatch.setattr("usps_srm.runs.code.PACKAGE", copy)
    return copy


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def notices(version, file):
    before = version()
    file.write_text(file.read_text() + "\n# edited\n")
    return version() != before


def test_a_version_follows_every_module_that_python_loads(package):
    script = "import sys, usps_srm.workflow.jobs.prepare as job\n"
    script += "for m in list(sys.modules.values()): print(getattr(m, '__file__', ''))"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=package.parent, text=True)
    files = [file for file in package.rglob("*.py") if str(file) in loaded.splitlines()]
    assert package / "data/readers/table.py" in files
    assert all(
        notices(lambda: code_version(["usps_srm.workflow.jobs.prepare"]), file) for file in files
    )


@pytest.mark.parametrize(
    "line",
    [
        "from .helper import x",
        "from . import helper",
        "from ..methods.helper import *",
        "import usps_srm.methods.helper",
        "import os, usps_srm.methods.helper as h",
        "def f():\n    try:\n        from usps_srm.methods import (\n helper)\n    finally: pass",
    ],
)
def test_every_way_of_importing_is_followed(package, line):
    write(package, {"methods/new.py": line, "methods/helper.py": "x = 1"})
    assert notices(lambda: code_version(["usps_srm.methods.new"]), package / "methods/helper.py")


def test_a_public_name_leads_to_its_own_code_alone(package):
    def version():
        return code_version(["usps_srm.estimators.KnnClassifier"])

    assert notices(version, package / "estimators/local/kernels.py")
    assert not notices(version, package / "estimators/networks/training.py")


def test_a_functions_version_holds_what_it_can_reach_and_no_more(package):
    text = "from .helper import x\nN = 1\nM = 2\ndef size(): return N\ndef fit(): return size()\n"
    text += "def plot(): return M, x\n"

    def version(text):
        write(package, {"studies/new.py": text})
        return code_version(["usps_srm.studies.new:fit"])

    write(package, {"studies/helper.py": "x = 1"})
    assert version(text) == version(text.replace("M = 2", "M = 3"))
    assert version(text) != version(text.replace("N = 1", "N = 3"))
    assert version(text) != version(text + "N += 1\n")
    assert not notices(lambda: version(text), package / "studies/helper.py")
    assert notices(lambda: version(text.replace("N = 1", "N = x")), package / "studies/helper.py")


@pytest.mark.parametrize(
    ("source", "files"),
    [
        ("mine.Mine", {"mine.py": "import beside", "beside.py": ""}),
        ("pkg.Mine", {"pkg/__init__.py": "from .inner import Mine", "pkg/inner.py": ""}),
        ("pkg.inner:Mine", {"pkg/__init__.py": "", "pkg/inner.py": ""}),
        ("loose.inner.Mine", {"loose/inner.py": "from . import other", "loose/other.py": ""}),
        ("nets/a.py:Net", {"nets/a.py": "import b, top", "nets/b.py": "def (", "top.py": ""}),
    ],
)
def test_a_users_version_follows_all_their_files_wherever_the_project_is(tmp_path, source, files):
    here, there = tmp_path / "here", tmp_path / "there"
    assert own_version(source, here) is None
    for root in (here, there):
        write(root, files)
    assert own_version(source, there) is not None
    assert all(notices(lambda: own_version(source, there), there / name) for name in files)
    write(there, files)
    moved = there.rename(tmp_path / "moved")
    assert own_version(source, moved) == own_version(source, shutil.copytree(moved, there))


def test_our_code_under_a_users_class_counts_for_a_run_and_not_for_a_reader(package, monkeypatch):
    monkeypatch.chdir(package.parent)
    write(package.parent, {"mine.py": "from usps_srm.estimators import KnnClassifier"})
    ours = package / "estimators/local/constant.py"
    assert notices(lambda: code_version([], own="mine.Mine"), ours)
    assert not notices(lambda: own_version("mine.Mine"), ours)
    assert own_version("sklearn.svm.SVC") is None


@pytest.mark.parametrize("linked", [False, True])
def test_a_folders_version_follows_its_images_and_their_classes(tmp_path, linked):
    write(tmp_path, {"real/cat/1.png": "one", "real/dog/2.png": "two"})
    real = folder = tmp_path / "real"
    if linked:
        (folder := tmp_path / "links").mkdir()
        for name in ("cat", "dog"):
            (folder / name).symlink_to(real / name)
    versions = {content_version(folder)}
    (real / "cat/1.png").write_text("three")
    versions.add(content_version(folder))
    (real / "cat/1.png").rename(real / "dog/1.png")
    assert len({*versions, content_version(folder)}) == 3
