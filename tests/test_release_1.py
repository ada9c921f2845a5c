"""Both promises, against what release 1.0.0 itself writes."""

import io
import json
import shutil
import subprocess
import tarfile

import numpy as np
import pandas as pd
import pytest
import yaml
from mlflow_stores import USPS_SRM, client_of, models_by_name, runs_by_name, seed_0
from projects import ROOT, Project

from usps_srm import UserError, load_model
from usps_srm.common.storage import read_arrays, write_arrays
from usps_srm.workflow.config import read_config
from usps_srm.workflow.plan import Plan

COMMIT = "4ae5231"
NOTE = "mlflow.note.content"
OWN = {
    "forest": {"sklearn": "sklearn.ensemble.RandomForestClassifier", "grid": {"n_estimators": 5}},
    "mlp": {"torch": "examples/small_mlp.py:SmallMlp", "grid": {"hidden": 8}},
}
NETWORKS = ["backprop", "weight_decay", "double_backprop", "smoothing"]
ON_FEATURES = ["local_srm", "local_srm_pointwise"]
ON_PIXELS = ["knn", "nadaraya_watson", "max_margin"]
MODERN = ["modern_cnn", "modern_local"]
ROWS = [*NETWORKS, *ON_FEATURES, *ON_PIXELS, *MODERN, *OWN]  # in the default config's order


@pytest.fixture(scope="session")
def released(run_once):
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"commit {COMMIT} is not in this clone")

    def make(folder):
        source = folder.with_name("source")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(source, filter="data")
        studies = ["convergence", "rejection"]
        Project.create(folder, source, methods=ROWS, studies=studies, own_methods=OWN).run()

    return run_once("released", make)


@pytest.fixture
def upgraded(released, tmp_path):
    """Its results and its store, under today's code."""
    project = released.copy(tmp_path / "upgraded")
    for name in ("src", "workflow", "config"):
        shutil.rmtree(project.folder / name)
        shutil.copytree(ROOT / name, project.folder / name)
    shutil.copy(ROOT / "Snakefile", project.folder)
    return project


def test_predictions_and_columns_are_the_releases(released, finished):
    old = released.predictions().query("method not in ['forest', 'mlp']")
    pd.testing.assert_frame_equal(finished.predictions().query("method in @ROWS"), old)
    for file in ("error_table.csv", "studies/convergence.csv", "studies/rejection.csv"):
        columns = [list(pd.read_csv(p.results / file)) for p in (released, finished)]
        assert columns[1][: len(columns[0])] == columns[0]


@pytest.mark.parametrize("name", ["config", "quick", "thorough"])
def test_its_configs_still_work_and_ours_only_add_candidates(released, name):
    from snakemake.utils import update_config

    def merged(*files):
        values = {}
        for file in files:
            update_config(values, yaml.safe_load(file.read_text()))
        return values

    ours, its = (
        [at / f"config/{n}.yaml" for n in ("config", name)] for at in (ROOT, released.folder)
    )
    old = merged(*its)["grids"]
    grids = Plan(read_config(merged(ours[0], *its))).grids
    assert {method: grids[method] for method in old} == old
    new = Plan(read_config(merged(*ours))).grids
    assert all(set(old[m][key]) <= set(new[m][key]) for m in old for key in old[m])


@pytest.mark.parametrize("method", ROWS)
def test_every_row_loads(released, method):
    expected = released.predictions().query("method == @method and seed == 1")["predicted"]
    model = load_model(released.results, method, seed=1)
    assert model.predict(released.test_images()).tolist() == expected.tolist()


def test_a_local_fit_is_not_joined_to_a_later_network(upgraded):
    (network,) = upgraded.results.glob("methods/backprop/fit/*/*.npz")
    arrays, record = read_arrays(network)
    write_arrays(network, arrays, record | {"started": record["started"] + 1e6})
    with pytest.raises(UserError, match="made on an earlier network"):
        load_model(upgraded.results, "local_srm")
    with pytest.raises(UserError, match="not the fit that was scored"):
        load_model(upgraded.results, "backprop")


def test_its_store_stays_as_it_is_and_its_models_load_beside_todays_code(released, upgraded):
    import mlflow

    client = client_of(upgraded)
    knn = runs_by_name(client)["knn"].info.run_id
    client.update_run(knn, name="my neighbours")
    client.set_tag(knn, NOTE, "simple")
    before = {name: run.info.run_id for name, run in runs_by_name(client).items()}
    old_models = {model.model_id for model in models_by_name(client).values()}
    assert "Warning" not in upgraded.execute([*USPS_SRM, "track"]).output
    assert {name: run.info.run_id for name, run in runs_by_name(client).items()} == before
    assert client.get_run(knn).data.tags[NOTE] == "simple"

    models = models_by_name(client)
    assert set(models) == set(ROWS)
    assert len(old_models & {model.model_id for model in models.values()}) == 4
    pixels = np.load(released.folder / "test.npz")["x"]
    for name, model in models.items():
        answers = mlflow.pyfunc.load_model(model.artifact_location).predict(pixels)
        assert answers.tolist() == seed_0(released, name)


def test_it_is_tracked_into_a_new_store(released, upgraded):
    def shown(project):
        runs = runs_by_name(client_of(project)).values()
        return {run.data.tags["usps_srm.key"]: run.data.metrics for run in runs}

    (upgraded.folder / "results/mlflow.db").unlink()
    upgraded.execute([*USPS_SRM, "track"])
    assert shown(upgraded) == shown(released)


def test_it_runs_again_in_place_and_keeps_what_users_gave_its_runs(released, upgraded):
    client = client_of(upgraded)
    backprop = runs_by_name(client)["backprop"].info.run_id
    client.set_tag(backprop, "mine", "kept")
    client.update_run(backprop, name="my baseline")

    upgraded.configure(methods=["backprop"], studies=[])
    upgraded.run()
    old = released.predictions().query("method in ['backprop', 'forest', 'mlp']")
    pd.testing.assert_frame_equal(upgraded.predictions(), old.reset_index(drop=True))
    assert json.loads((upgraded.results / "provenance.json").read_text())["format_version"] == 2
    runs = runs_by_name(client)
    assert runs["my baseline"].data.tags["mine"] == "kept"
    assert runs["my baseline"].info.run_id != backprop
    assert not [name for name in runs if "superseded" in name]
