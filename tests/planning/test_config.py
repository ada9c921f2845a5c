import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from projects import ROOT
from snakemake.utils import update_config

from usps_srm.errors import UserError
from usps_srm.planning.candidates import describe, file_key
from usps_srm.planning.config import Config, read_config
from usps_srm.planning.methods import BUILT_IN
from usps_srm.planning.plan import Plan
from usps_srm.planning.versions import PACKAGE, code_version, content_version


def plan(**changes):
    values = yaml.safe_load((ROOT / "config/config.yaml").read_text())
    update_config(values, changes)
    return Plan(read_config(values))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"epoch": 3}, "epoch: unknown key. Did you mean epochs?"),
        ({"grids": {"smoothing": {"sigmas": [1]}}}, "grids.smoothing.sigmas: unknown key"),
        ({"grids": {"knn": {"sigma": [1]}}}, "grids.knn.sigma: unknown key"),
        ({"methods": ["backpop"]}, "unknown method 'backpop'. Did you mean backprop?"),
        ({"methods": []}, "methods: name at least one"),
        ({"studies": ["bounds"]}, "studies: 'bounds'"),
        ({"seeds": 0}, "seeds: 0"),
        ({"seeds": True}, "seeds: True"),
        ({"epochs": 2.5}, "epochs: 2.5"),
        ({"folds": 1}, "folds: 1"),
        ({"device": "gpu"}, "device: 'gpu'"),
        ({"grids": {"weight_decay": {"gamma": [-1]}}}, "grids.weight_decay.gamma: -1"),
        ({"grids": {"backprop": {"learning_rate": ["nan"]}}}, "learning_rate: 'nan'"),
        ({"grids": {"knn": {"neighbours": []}}}, "grids.knn.neighbours: []"),
        ({"grids": {"knn": {"neighbours": list(range(1, 1002))}}}, "the limit is 1000"),
        ({"dataset": "mine"}, "needs train=FILE"),
        ({"dataset": "mine", "train": "absent.csv"}, "train: 'absent.csv'"),
        ({"train": __file__}, "dataset is usps"),
        ({"own_methods": {"knn": {"sklearn": "a.B"}}}, "a built-in method or study has that name"),
        ({"own_methods": {"mine": {}}}, "give either"),
        ({"own_methods": {"mine": {"torch": "absent.py:Net"}}}, "no such file"),
        (
            {"own_methods": {"m": {"torch": f"{__file__}:N", "grid": {"batch_size": 0}}}},
            "batch_size",
        ),
        *[({"name": n}, "name: ") for n in ("../up", "/tmp/x", "..", "a/b", "$(x)", "Reference")],
    ],
)
def test_a_bad_config_is_refused_by_name(changes, message):
    with pytest.raises(UserError, match=re.escape(message)):
        plan(**changes)


def test_values_that_arrive_as_text_are_read_as_they_were_meant():
    own = {"sklearn": "a.B", "grid": {"a": ["1e-3", "2", "false", "rbf", "None", ["8", "4"]]}}
    made = plan(
        name=2024,
        methods="knn, backprop,knn",
        grids={"weight_decay": {"gamma": ["1e-3", 0.001, "0"]}, "knn": {"neighbours": "3"}},
        own_methods={"mine": own},
    )
    assert (made.config.name, made.config.methods) == ("2024", ["knn", "backprop", "mine"])
    assert made.grids["weight_decay"]["gamma"] == [0.001, 0]
    assert made.candidates("knn") == [{"neighbours": 3}]
    assert repr(made.grids["mine"]["a"]) == "[0.001, 2, False, 'rbf', None, [8, 4]]"


@pytest.mark.parametrize("path", sorted((ROOT / "config").glob("*.yaml")), ids=lambda p: p.name)
def test_in_shipped_configs_the_baseline_tries_every_optimiser_of_its_rivals(path):
    grids = plan(**yaml.safe_load(path.read_text())).grids
    for rival in ("weight_decay", "double_backprop", "smoothing"):
        assert set(grids[rival]["learning_rate"]) <= set(grids["backprop"]["learning_rate"])


def test_every_key_and_setting_is_documented():
    manual = (ROOT / "config/README.md").read_text()
    settings = {name for grid in plan().grids.values() for name in grid}
    assert [k for k in (*Config.model_fields, *BUILT_IN, *settings) if f"`{k}`" not in manual] == []


def test_the_papers_figures_go_only_with_usps():
    assert plan().row("smoothing")["paper_pct"] == 3.95
    assert plan(dataset="digits").row("smoothing")["paper_pct"] is None


def test_different_settings_get_different_safe_folders():
    values = [1, 1.0, "a/b", "ab", "a b", "../..", "{x}", [1, 2], [12], "x" * 300, "x" * 301, None]
    keys = {file_key({"p": value}) for value in values}
    assert len(keys) == len(values)
    assert all(re.fullmatch(r"\w[\w.-]{,120}", key) for key in keys)


def test_a_folders_version_follows_its_content_and_its_names(tmp_path):
    (tmp_path / "cat").mkdir()
    (tmp_path / "cat/1.png").write_bytes(b"one")
    versions = [content_version(tmp_path)]
    (tmp_path / "cat/1.png").write_bytes(b"two")
    versions.append(content_version(tmp_path))
    (tmp_path / "cat").rename(tmp_path / "dog")
    assert len({*versions, content_version(tmp_path)}) == 3


def test_a_jobs_version_follows_every_module_that_it_loads(tmp_path, monkeypatch):
    script = "import sys, usps_srm.jobs.prepare; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "src", text=True)
    copy = shutil.copytree(PACKAGE, tmp_path / "usps_srm")
    monkeypatch.setattr("usps_srm.planning.versions.PACKAGE", copy)
    files = [tmp_path / f"{module.replace('.', '/')}.py" for module in loaded.split()]
    assert copy / "data/readers/table.py" in files
    for file in filter(Path.exists, files):
        before = code_version("jobs.prepare")
        file.write_text(file.read_text() + "# edited\n")
        assert code_version("jobs.prepare") != before, file


def test_an_own_classifiers_version_follows_its_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    versions = set()
    for code in ("one", "two"):
        (tmp_path / "mine.py").write_text(code)
        versions.add(plan(own_methods={"m": {"sklearn": "mine.Mine"}}).learner("m", "fit")["code"])
    assert len(versions) == 2


def test_a_count_and_a_share_are_different_candidates():
    own = {"m": {"sklearn": "a.B", "grid": {"max_features": [1, 1.0, "1"]}}}
    labels = map(describe, plan(own_methods=own).candidates("m"))
    assert list(labels) == ["max_features=1", "max_features=1.0"]
