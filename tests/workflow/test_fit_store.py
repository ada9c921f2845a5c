"""What trains again, and what is taken from the store of fits."""

import shutil

import pandas as pd
import pytest

from usps_srm import UserError, load_model
from usps_srm.runs.housekeeping import remove_unused_fits, run_lock
from usps_srm.workflow.job import Job

BACKPROP = {"validate_backprop": 1, "fit_backprop": 1}
LOCAL = {"validate_local_srm": 1, "fit_local_srm": 1}


def assert_same(project, other, name="tiny"):
    pd.testing.assert_frame_equal(project.predictions(name), other.predictions())


def test_going_back_to_earlier_settings_trains_nothing(tabulated, project):
    project.configure(train_size=100)
    assert sum(project.run_here().values()) == 6
    assert not project.predictions().equals(tabulated.predictions())
    project.configure(train_size=None)
    assert project.run_here() == {}
    assert_same(project, tabulated)


def test_another_run_reuses_the_fits_and_is_whole_by_itself(tabulated, project, tmp_path_factory):
    project.configure(name="second", methods=["local_srm", "knn"])
    assert project.run_here() == {"validate_knn": 1, "fit_knn": 1}
    alone = (project.folder / "results/second").rename(tmp_path_factory.mktemp("away") / "second")
    shutil.rmtree(project.folder / "results")
    expected = tabulated.predictions().query("method == 'local_srm' and seed == 1")["predicted"]
    assert load_model(alone, "local_srm", 1).predict(tabulated.test_images()).tolist() == list(
        expected
    )


@pytest.mark.parametrize("lost", ["tiny/data", "tiny/methods", "tiny/made_from", "tiny", ".fits"])
def test_nothing_is_trained_after_deleting(tabulated, project, lost):
    shutil.rmtree(project.folder / "results" / lost)
    assert project.run_here() == {}
    assert_same(project, tabulated)


def test_a_folder_from_elsewhere_loses_no_fit_to_other_settings(tabulated, project):
    shutil.rmtree(project.folder / "results/.fits")
    project.configure(epochs=2)
    assert project.run_here()
    project.configure(epochs=5)
    assert project.run_here() == {}
    assert_same(project, tabulated)


def test_a_folder_from_elsewhere_lends_its_fits_to_a_run_of_another_name(tabulated, project):
    shutil.rmtree(project.folder / "results/.fits")  # as `cp -r results/*` leaves it behind
    project.configure(name="second")
    assert project.run_here() == {}
    assert_same(project, tabulated, "second")


def test_two_runs_that_train_one_fit_at_once_end_with_the_same(project, monkeypatch):
    """Else going back might take the other's, and train again all that builds on it."""
    call, file = Job._call, "methods/knn/fit/winner/seeds0-0.npz"

    def while_another_run_overtakes(job, aside):
        if job.function.endswith(":fit") and job.folder.name == "tiny":
            project.configure(name="second")
            project.run_here()
        return call(job, aside)

    monkeypatch.setattr(Job, "_call", while_another_run_overtakes)
    project.configure(methods=["knn"])
    assert project.run_here()["fit_knn"] == 1
    second = project.folder / "results/second"
    assert (project.results / file).read_bytes() == (second / file).read_bytes()


def test_a_damaged_fit_is_restored_or_if_the_stores_is_too_made_again(tabulated, project):
    (fit,) = project.results.glob("methods/smoothing/fit/*/*.npz")
    whole = fit.read_bytes()
    fit.write_bytes(whole[:1000])
    assert project.run_here() == {}
    assert fit.read_bytes() == whole
    for copy in [fit, *project.folder.glob("results/.fits/*/*")]:
        if copy.read_bytes() == whole:
            copy.write_bytes(whole[:1000])
    assert project.run_here() == {"fit_smoothing": 1}
    assert_same(project, tabulated)


def test_a_new_setting_of_a_network_trains_it_and_what_builds_on_it(project):
    project.configure(
        grids={"backprop": {"learning_rate": [0.03]}, "smoothing": {"learning_rate": 0.02}}
    )
    assert project.run_here() == BACKPROP | LOCAL


def test_one_more_candidate_trains_only_itself_and_loses_if_it_diverges(tabulated, project):
    project.configure(grids={"backprop": {"learning_rate": [1e4, 0.02]}})
    assert project.run_here() == {"validate_backprop": 1}
    assert "learning_rate=10000.0 diverged" in (project.results / "error_table.md").read_text()
    assert_same(project, tabulated)


def test_a_forced_fit_replaces_none_and_other_runs_keep_theirs(project):
    shutil.copytree(project.results, other := project.folder / "results/other")
    file = "methods/backprop/fit/winner/seeds0-1.npz"
    first = (other / file).read_bytes()
    assert project.run_here(forced=["fit_backprop"]) == {"fit_backprop": 1, "fit_local_srm": 1}
    assert (project.results / file).read_bytes() != first  # it records when it began
    (other / file).unlink()
    project.configure(name="other")
    assert project.run_here() == {}
    assert (other / file).read_bytes() == first


def test_a_smaller_config_leaves_no_file_of_the_larger_and_loses_no_fit(finished, tmp_path):
    project = finished.copy(tmp_path)
    larger = (project.folder / "test.yaml").read_text()
    (project.results / "figures/mine.txt").write_text("a user's own")
    project.configure(methods=["knn"], studies=[])
    assert project.run_here("results/tiny/report.html") == {}
    assert [path.name for path in project.results.glob("methods/*")] == ["knn"]
    assert not [*project.results.glob("studies"), *project.results.glob("structures.csv")]
    figures = {path.stem for path in project.results.glob("figures/**/*.*")}
    assert figures == {"error_table", "learning_curves", "confusion", "mine"}

    (project.folder / "test.yaml").write_text(larger)
    assert project.run_here("results/tiny/error_table.csv", "results/tiny/structures.csv") == {}
    assert_same(project, finished)


def test_clean_removes_the_fits_that_no_run_holds_and_no_other(project):
    results = project.folder / "results"
    assert "Removed 0 " in remove_unused_fits(results)
    project.configure(grids={"smoothing": {"sigma": [2]}})
    project.run_here()
    with run_lock(project.results), pytest.raises(UserError, match="tiny is under way"):
        remove_unused_fits(results)
    assert "Removed 2 " in project.python("-m", "usps_srm", "clean").output
    shutil.rmtree(project.results)
    assert project.run_here() == {}
    project.configure(grids={})
    assert project.run_here() == {"validate_smoothing": 1, "fit_smoothing": 1}
