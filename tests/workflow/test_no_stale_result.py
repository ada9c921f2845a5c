"""Whatever came before, a run gives a fresh run's result, and a reader that or a refusal."""

import os
import random
import shutil
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from mlflow_stores import USPS_SRM, client_of, runs_by_name
from projects import TABLE, Project

from usps_srm import UserError, load_model
from usps_srm.runs.folder import Run

pytestmark = pytest.mark.slow

SEQUENCES = int(os.environ.get("STALE_SEQUENCES", "1"))
OWN_PACKAGE = """
from sklearn.neighbors import KNeighborsClassifier
from .size import K

def Mine():
    return KNeighborsClassifier(K)
"""


def stop_during(project, rule, *targets):
    """Kill -9 the whole run as that rule starts. False if it had no need to."""
    with subprocess.Popen(
        project.command(*targets, cores=1),
        cwd=project.folder,
        env=project.environment,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as run:
        if not any(f" {rule}:" in line for line in run.stderr):
            assert run.wait() == 0
            return False
        os.killpg(run.pid, signal.SIGKILL)
    return True


def test_a_copied_run_follows_its_new_config(project):
    shutil.copytree(project.results, project.folder / "results/e10")
    project.configure(name="e10", epochs=10, seeds=3, methods=["backprop"])
    project.run_here()
    network = load_model(project.folder / "results/e10", "backprop", seed=2)
    assert len(network.curves_["train_loss"]) == 10
    with pytest.raises(UserError, match="no row 'smoothing'"):
        load_model(project.folder / "results/e10", "smoothing")


def test_names_that_look_like_one_number_are_two_runs(tmp_path):
    project = Project.create(tmp_path)
    for name in ("1.1", "1.10"):
        project.run(f"results/{name}/data/summary.json", "--config", f"name={name}", "test=null")
    assert {folder.name for folder in tmp_path.glob("results/[!.]*")} == {"1.1", "1.10"}


def test_a_folder_restored_from_a_backup_is_logged_again(tmp_path):
    project = Project.create(tmp_path, methods=["knn"], grids={"knn": {"neighbours": [1]}})
    logged = "results/tiny/tracking/logged.json"
    project.run_here(logged)
    shutil.copytree(project.results, tmp_path / "backup")
    project.configure(grids={"knn": {"neighbours": [9]}})
    project.run_here(logged)
    shutil.rmtree(project.results)
    (tmp_path / "backup").rename(project.results)
    project.configure(grids={"knn": {"neighbours": [1]}})
    assert set(project.run().jobs) == {"track_results", "all"}
    assert runs_by_name(client_of(project))["knn"].data.params["setting"] == "neighbours=1"


def test_a_new_winner_under_an_unchanged_grid_and_network_is_the_one_scored(project):
    [before] = pd.read_csv(project.folder / TABLE).query("method == 'local_srm'")["setting"]
    k = int(before.partition(",")[0].removeprefix("neighbours="))
    code = "src/usps_srm/estimators/local/ridge.py"
    project.edit(code, 's["neighbours"] - 1]', f's["neighbours"] - 1] * (s["neighbours"] != {k})')
    project.run_aside()
    [after] = pd.read_csv(project.folder / TABLE).query("method == 'local_srm'")["setting"]
    assert after != before


def test_after_a_stopped_rerun_a_local_model_is_not_joined_to_the_new_network(project):
    project.configure(grids={"backprop": {"learning_rate": [0.001]}})
    project.run_here("results/tiny/methods/backprop/fit/winner/seeds0-1.npz")
    with pytest.raises(UserError, match="was made from another"):
        load_model(project.results, "local_srm")
    assert_loads_truly(project.results, "smoothing")
    assert "local_srm is not logged" in project.execute([*USPS_SRM, "track"]).output


@dataclass
class History:
    """What a user might do to a project between runs."""

    project: Project
    rng: random.Random
    name: str = "tiny"
    count: int = 0  # makes each change a new one

    @property
    def results(self):
        return self.project.folder / "results" / self.name

    @property
    def table(self):
        return f"results/{self.name}/error_table.csv"

    def copy_or_rename_the_run(self):
        old, self.name = self.results, f"run{self.count}"
        self.rng.choice([shutil.copytree, shutil.move])(old, self.results)
        self.project.configure(name=self.name)

    def copy_the_project_without_snakemakes_notes(self):
        folder = self.project.folder.with_name(f"copy{self.count}")
        without = shutil.ignore_patterns(".snakemake")
        shutil.copytree(self.project.folder, folder, ignore=without, copy_function=shutil.copy)
        self.project = Project(folder)

    def change_a_setting(self):
        changes = [
            {"epochs": self.rng.randint(1, 4)},
            {"seeds": self.rng.choice([1, 3])},
            {"folds": 3},
            {"grids": {"backprop": {"learning_rate": [0.001 * self.count]}}},
            {"grids": {"local_srm": {"neighbours": self.rng.sample(range(2, 60), 2)}}},
        ]
        self.project.configure(**self.rng.choice(changes))

    def change_the_digits(self):
        path = self.project.folder / self.rng.choice(["train.npz", "test.npz"])
        x, y = np.load(path).values()
        np.savez(path, x=0.98 * x, y=y)
        os.utime(path, (0, 0))

    def edit_code(self):
        edits = [
            ("mine/size.py", "K = ", "K = 7 + "),
            ("src/usps_srm/estimators/networks/training.py", "WARM_UP = ", "WARM_UP = 0.1 + "),
            ("src/usps_srm/estimators/local/neighbourhoods.py", "spread_ = ", "spread_ = 9 * "),
        ]
        self.project.edit(*self.rng.choice(edits))

    def damage_a_file(self):
        files = [p for p in sorted(self.results.rglob("*.*")) if p.is_file() and p.suffix != ".log"]
        path = self.rng.choice(files)
        like = self.rng.choice([other for other in files if other.suffix == path.suffix])
        if (content := self.rng.choice([None, path.read_bytes()[:99], like.read_bytes()])) is None:
            path.unlink()
        else:
            path.write_bytes(content)

    def stop_a_run(self):
        rules = ["fit_backprop", "validate_local_srm", "fit_local_srm", "tabulate_errors"]
        stop_during(self.project, self.rng.choice(rules), self.table)

    def run(self):
        self.project.run(self.table)


STEPS = [
    History.copy_or_rename_the_run,
    History.copy_the_project_without_snakemakes_notes,
    History.change_a_setting,
    History.change_the_digits,
    History.edit_code,
    History.damage_a_file,
    History.stop_a_run,
]


@pytest.fixture(scope="session")
def start(run_once):
    def make(folder):
        own = {"mine": {"sklearn": "mine.Mine"}}
        project = Project.create(folder, methods=["backprop", "local_srm"], own_methods=own)
        (folder / "mine").mkdir()
        (folder / "mine/__init__.py").write_text(OWN_PACKAGE)
        (folder / "mine/size.py").write_text("K = 1\n")
        project.run_here()

    return run_once("start", make)


def assert_loads_truly(results, method):
    model = load_model(results, method)
    images = np.load(results / "data/test_images.npz")["images"].reshape(-1, 256)
    assert model.predict(images).tolist() == Run(results).scored(method).predicted[0].tolist()


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_any_history_ends_in_a_fresh_runs_result(start, tmp_path, seed):
    rng = random.Random(seed)
    history = History(start.copy(tmp_path / "project"), rng)
    # Two rounds: the first is cut short, and the second must mend all that both have left.
    steps = [*rng.sample(STEPS[:-1], 3), History.stop_a_run, *rng.sample(STEPS, 2), History.run]
    for history.count, step in enumerate(steps, 1):
        print(step.__name__)
        step(history)
        for method in ("backprop", "local_srm"):
            with suppress(UserError):  # halfway, a reader may refuse
                assert_loads_truly(history.results, method)
    # In the end it must not. The project's own code loads it, as that may have been edited.
    script = f"import usps_srm; usps_srm.load_model({str(history.results)!r}, 'local_srm')"
    history.project.python("-c", script)

    fresh = tmp_path / "fresh"
    without = shutil.ignore_patterns("results", ".snakemake", "__pycache__")
    shutil.copytree(history.project.folder, fresh, ignore=without)
    Project(fresh).run_aside()
    for file in ("error_table.csv", "predictions.csv"):
        expected = (fresh / "results" / history.name / file).read_text()
        assert (history.results / file).read_text() == expected
