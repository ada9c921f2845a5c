"""A committee in the workflow, with a member of each kind and only one of them a row."""

import re

import numpy as np
import pytest
from projects import Project

from usps_srm import UserError, load_model
from usps_srm.cli.comparison import Side, compare
from usps_srm.data.digits import Digits, load_folds
from usps_srm.estimators import KnnClassifier
from usps_srm.estimators.pooling import fit_weights
from usps_srm.protocol.fits import Fits
from usps_srm.runs.folder import Run

MINE = """
from sklearn.ensemble import ExtraTreesClassifier

def trees():
    return ExtraTreesClassifier(10)
"""


@pytest.fixture(scope="session")
def project(run_once):
    def make(folder):
        made = Project.create(
            folder,
            methods=["committee"],
            studies=["record"],
            committee_members=["knn", "local_srm", "trees"],
            own_methods={"trees": {"sklearn": "member.trees"}},
            grids={"knn": {"neighbours": [40, 1]}},
        )
        (folder / "member.py").write_text(MINE)
        made.run_here("results/tiny/report.html")

    return run_once("committee", make)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_loaded_committee_has_each_members_seed_and_the_runs_scores(project, seed):
    run, committee = Run(project.results), load_model(project.results, "committee", seed)
    members = dict(committee.estimators_)
    assert members["trees"].random_state == members["local_srm"][0].random_state == seed
    scores = np.sort(committee.decision_function(project.test_images()), axis=1)
    scored = run.scored("committee")
    np.testing.assert_allclose(scores[:, -1] - scores[:, -2], scored.confidence[seed], atol=0.01)
    assert committee.predict(project.test_images()).tolist() == scored.predicted[seed].tolist()
    assert run.rows() == ["committee", "trees"]


def test_a_comparison_names_the_members(project):
    sides = (Side(Run(project.results), method) for method in ("trees", "committee"))
    assert re.search("members +knn, local_srm, trees", compare(*sides))


def test_the_weights_come_from_the_winners_held_out_scores(project):
    run = Run(project.results)
    digits, fold = Digits.load(run.train_file), load_folds(run.folds_file)
    held_out = np.empty((3, len(digits), 10))
    for number in (0, 1):
        seen, unseen = digits.take(fold != number), fold == number
        knn = KnnClassifier(1).fit(seen.rows, seen.labels)
        held_out[0, unseen] = knn.decision_function(digits.rows[unseen])
        for place, member in ((1, "local_srm"), (2, "trees")):
            selection = run.selection(member)
            fits = Fits.load(run.validation_file(member, selection.chosen.job, "0-1"))
            held_out[place, unseen] = fits.scores[number][
                selection.candidates.index(selection.chosen)
            ]
    weights = load_model(project.results, "committee").weights_
    np.testing.assert_allclose(weights, fit_weights(held_out, digits.labels), rtol=1e-3)


@pytest.mark.parametrize("method", ["knn", "backprop"])
def test_a_changed_or_missing_fit_of_a_member_or_its_network_is_named(project, tmp_path, method):
    results = project.copy(tmp_path).results
    (path,) = results.glob(f"methods/{method}/fit/*/*.npz")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(UserError, match=f"another .*{method}.*{path.name}"):
        load_model(results, "committee")
    path.unlink()
    with pytest.raises(UserError, match=f"{method}.*{path.name} is missing"):
        load_model(results, "committee")


def test_a_changed_member_is_refused_and_then_refits_only_itself_and_the_committee(
    project, tmp_path
):
    project = project.copy(tmp_path)
    project.edit("member.py", "(10)", "(11)")
    with pytest.raises(UserError, match=r"member\.py has changed since trees was fitted"):
        load_model(project.results, "committee")
    assert {rule.partition("_")[2] for rule in project.run_here()} == {"trees", "committee"}


def test_the_page_shows_the_digits_that_every_member_misses(project):
    wrong = [Run(project.results).scored(m).wrong[0] for m in ("knn", "local_srm", "trees")]
    expected = np.flatnonzero(np.all(wrong, axis=0)).tolist()
    page = (project.results / "report.html").read_text(encoding="utf-8")
    assert expected
    assert list(map(int, re.findall(r'alt="test row (\d+)"', page))) == expected
    assert "Does the committee beat its best member?" in page
    assert "published figures are for" not in page
