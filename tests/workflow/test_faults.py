"""Bad input, failing methods, a full disk and kill -9, on the real workflow."""

import signal
import subprocess
import sys

import pytest
from projects import TABLE, Project

pytestmark = pytest.mark.slow

FATAL = """
import os, signal
from sklearn.dummy import DummyClassifier

class Fatal(DummyClassifier):
    def fit(self, X, y):
        if os.path.exists("kill"):  # the whole run, while this job is training
            os.remove("kill")
            os.killpg(os.getsid(0), signal.SIGKILL)
        return super().fit(X, y)
"""
FAILING_NETWORK = """
from torch import nn

class Failing(nn.Linear):
    def __init__(self, classes):
        super().__init__(256, classes)

    def forward(self, images):
        if self.training:
            raise RuntimeError("a bug in my method")
        return super().forward(images.flatten(1))
"""


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"test": "page.csv"}, "page.csv"),
        ({"folds": 50}, "too few for 50 folds"),
        (
            {"dataset": "usps", "train": None, "test": None, "usps_sources": ["none"]},
            "dataset=digits",
        ),
    ],
)
def test_bad_or_missing_data_stops_the_run_before_training(tmp_path, config, message):
    project = Project.create(tmp_path, **config)
    (tmp_path / "page.csv").write_text("<!DOCTYPE html><html>404 Not Found</html>")
    run = project.run(check=False)
    assert run.returncode != 0
    assert message in run.output.partition("\nError: ")[2]
    assert "Traceback" not in run.output
    assert not list(project.results.glob("methods/**/*.npz"))


def test_after_kill_9_the_same_command_trains_only_what_was_not_finished(tabulated, project):
    (project.folder / "fatal.py").write_text(FATAL)
    (project.folder / "kill").touch()
    project.configure(own_methods={"fatal": {"sklearn": "fatal.Fatal", "features": "smoothing"}})
    project.configure(grids={"smoothing": {"sigma": [0.5]}})
    command = project.command(TABLE, cores=1)
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    status = subprocess.call(
        command, cwd=project.folder, env=project.environment, start_new_session=True, **streams
    )
    assert status == -signal.SIGKILL
    assert project.run(TABLE).trained == {"validate_fatal": 1, "fit_fatal": 1}
    kept = [each.predictions().query("method == 'local_srm'") for each in (project, tabulated)]
    assert kept[0].equals(kept[1])


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_failed_write_leaves_nothing_that_passes_as_done(tabulated, project):
    (fit,) = project.results.glob("methods/smoothing/fit/*/*.npz")
    limit = fit.stat().st_size - 1000  # as if the disk filled up
    fit.unlink()
    target = str(fit.relative_to(project.folder))
    run = project.execute(["prlimit", f"--fsize={limit}", *project.command(target)], check=False)
    assert run.returncode != 0
    assert "File too large" in run.output and "Traceback" not in run.output
    assert not list(project.results.glob("methods/smoothing/fit/*/*"))

    assert project.run_here() == {}
    assert (project.folder / TABLE).read_text() == (tabulated.folder / TABLE).read_text()


def test_with_keep_going_failing_methods_cost_the_others_nothing(tmp_path):
    project = Project.create(
        tmp_path,
        methods=["backprop", "knn"],
        grids={"backprop": {"learning_rate": [1e4]}},
        own_methods={"failing": {"torch": "failing.py:Failing"}},
    )
    (tmp_path / "failing.py").write_text(FAILING_NETWORK)
    run = project.run(TABLE, "--keep-going", check=False)
    assert run.returncode != 0
    assert "Error: RuntimeError: a bug in my method (the traceback is in" in run.output
    assert "every candidate of backprop diverged" in run.output
    assert (project.results / "methods/knn/result.json").exists()

    project.configure(methods=["knn"], own_methods={})
    assert project.run_here() == {}
    assert "`knn`" in (project.results / "error_table.md").read_text()


def test_the_last_words_give_the_datas_warnings_or_say_that_the_table_is_old(tmp_path):
    project = Project.create(tmp_path, methods=["knn"], test="train.npz")
    assert "also occur in training" in project.run(TABLE).output.partition("95% interval")[2]
    (tmp_path / "train.npz").write_text("")
    assert "error_table.md is out of date" in project.run(TABLE, check=False).output
