"""Which edits a digest of code notices."""

import shutil
import subprocess
import sys

import pytest
from projects import ROOT

from usps_srm.common.digests import content_version
from usps_srm.runs.code import code_version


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
    file.write_text(file.read_text() + "\nEDITED = 1\n")
    return version() != before


def test_a_version_follows_every_module_that_python_loads(package):
    script = "import sys, usps_srm.workflow.jobs.prepare as job\n"
    script += "for m in list(sys.modules.values()): print(getattr(m, '__file__', ''))"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=package.parent, text=True)
    files = [file for file in package.rglob("*.py") if str(file) in loaded.splitlines()]
    files = [file for file in files if file.name != "__init__.py" or "def " in file.read_text()]
    assert package / "data/dataset.py" in files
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


def test_comments_docstrings_and_the_version_change_nothing(package):
    def version():
        return code_version(["usps_srm.workflow.jobs.train"])

    before, storage = version(), package / "common/storage.py"
    storage.write_text(storage.read_text().replace('"""Result', '# New.\n"""Our result') + "\n\n")
    (package / "__init__.py").write_text('__version__ = "99"')
    assert version() == before
    assert notices(version, storage)


def test_a_whole_package_counts_with_all_its_modules(package):
    assert notices(lambda: code_version(["usps_srm.theory"]), package / "theory/bounds.py")


def test_a_studys_fits_do_not_depend_on_its_figure(package):
    def version():
        return code_version(["usps_srm.studies.structures.jobs"])

    assert not notices(version, package / "studies/structures/figure.py")
    assert not notices(version, package / "reporting/drawing.py")
    assert notices(version, package / "theory/bounds.py")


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
