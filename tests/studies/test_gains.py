"""The map of gains: its scoring on made-up answers, and the whole study on the real workflow."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from projects import DEFAULTS

from usps_srm.protocol.records import DataSummary
from usps_srm.reporting.results import Results
from usps_srm.studies.gains import steps
from usps_srm.studies.gains.cells import CELLS, NETWORKS, RIVALS, Cell
from usps_srm.studies.gains.findings import SUSPECTS, findings
from usps_srm.studies.gains.scoring import ScoredCell, controls_table, gains_table
from usps_srm.workflow.config import read_config
from usps_srm.workflow.plan import Plan

N = 2000


def wrong_on(count):
    return np.tile(np.arange(N) < count, (10, 1))


def made_up(cell, best_epoch=100, **errors):
    names = (*NETWORKS, "local_srm", "mean_of_seeds", "global_ridge")
    wrong = {name: wrong_on(errors.get(name, 100)) for name in names}
    for name in NETWORKS:
        wrong[f"{name}/by_epoch"] = np.stack([wrong_on(300), wrong_on(best_epoch), wrong[name]], 1)
    row = {"train_size": 7291 // cell.part, "train_error_pct": 0, "overfit_pct": 20}
    rows = dict.fromkeys(names, row)
    return ScoredCell(cell, "pooled" if cell.is_pooled else "official", rows, wrong)


def verdicts(cells):
    studies = {"gains": gains_table(cells), "gains_controls": controls_table(cells)}
    data = DataSummary.model_construct(dataset="usps", unused_count=0)
    results = Results(None, None, {}, data, [], studies)
    return {finding.claim: finding.verdict for finding in findings(results)}


def test_an_unplanned_gain_is_claimed_only_if_it_survives_the_correction():
    table = gains_table(
        [made_up(cell, smoothing=92, weight_decay=92, local_srm=60) for cell in CELLS]
    )
    rows = table.set_index("method")
    assert set(rows["gain_verdict"].drop(["backprop", "double_backprop"])) == {"gain"}  # 8:0
    assert rows["gain_pct"]["smoothing"].tolist() == pytest.approx([0.4] * len(CELLS))
    assert (rows["claim"]["smoothing"] == "gain").tolist() == [bool(c.suspect) for c in CELLS]
    assert set(rows["claim"]["weight_decay"]) == {"no clear gain"}
    assert set(rows["claim"]["local_srm"]) == {"gain"}


def test_the_controls_have_their_own_baselines():
    cell = made_up(CELLS[0], best_epoch=90, local_srm=60, mean_of_seeds=70, global_ridge=120)
    table = controls_table([cell])
    assert table["gain_pct"].tolist() == pytest.approx([0.5, 3, 0.5, 0.5, 0.5, 0.5])
    assert table["gain_verdict"].isna().tolist() == table["control"].str.contains("bad").tolist()


@pytest.mark.parametrize(
    ("suspect", "best_epoch", "expected"),
    [
        ("nothing", 100, "None of the suspects"),
        ("size", 100, "None of the suspects"),
        ("optimiser", 100, "The optimiser of 1990"),
        ("optimiser", 50, "Stopping on the test digits"),
    ],
)
def test_the_explanation_follows_the_table(suspect, best_epoch, expected):
    cells = [made_up(c, best_epoch, smoothing=80 if c.suspect == suspect else 100) for c in CELLS]
    found = verdicts(cells)
    assert found["What best explains the paper's gains?"] == expected
    assert found["When does `smoothing` help?"] == f"In {int(suspect != 'nothing')} of 8 conditions"


def test_a_gain_that_the_matched_cell_has_too_is_no_credit_to_a_suspect():
    found = verdicts([made_up(c, smoothing=80 if c.part == 3 else 100) for c in CELLS])
    assert found["When does `smoothing` help?"] == "In 2 of 8 conditions"
    assert found[SUSPECTS["optimiser"]] == "Not clearly"
    assert found["What best explains the paper's gains?"] == "None of the suspects"


def test_a_pooled_run_is_not_pooled_again():
    fits = steps(Plan(read_config(DEFAULTS | {"split": "pooled"})))
    assert {step.settings["cell"].is_pooled for step in fits if "cell" in step.settings} == {False}


def test_no_fit_reads_test_labels_or_the_other_split_and_each_has_ten_seeds():
    fits = [step for step in steps(Plan(read_config(DEFAULTS))) if "cell" in step.settings]
    assert len(fits) == len(CELLS) * len(NETWORKS)
    for step in fits:
        assert {path.name for path in step.inputs.values()} == {"train.npz", "test_images.npz"}
        is_pooled = step.settings["cell"].is_pooled
        assert all(("pooled" in path.parts) == is_pooled for path in step.inputs.values())
        assert step.settings["seeds"] == 10


@pytest.mark.slow
def test_watching_the_test_images_changes_no_answer():
    from sklearn.datasets import load_digits

    from usps_srm.data.digits import Digits
    from usps_srm.data.pixels import to_images
    from usps_srm.studies.gains.jobs import fit_cell

    images, labels = to_images(load_digits().images, (0, 16)), load_digits().target
    problem = (
        [{}],
        [],
        Digits(images[:200], labels[:200], tuple("0123456789")),
        images[200:300],
        2,
        2,
    )
    cell = Cell(1, epochs=3)
    plain, watched = (
        fit_cell(c, "backprop", *problem).answers for c in (cell, replace(cell, is_watched=True))
    )
    np.testing.assert_array_equal(watched["backprop"], plain["backprop"])
    np.testing.assert_array_equal(watched["backprop/by_epoch"][:, -1], plain["backprop"])
    assert (watched["backprop/by_epoch"][:, 0] != plain["backprop"]).any()


def test_the_study_runs_and_its_first_cell_is_the_table(finished, tmp_path):
    project = finished.copy(tmp_path)
    project.configure(studies=["gains"])
    project.edit("src/usps_srm/studies/gains/cells.py", "Cell(1, epochs=2,", "Cell(1, epochs=5,")
    project.run("results/tiny/report.html")
    gains = pd.read_csv(project.results / "studies/gains.csv")
    assert gains["method"].tolist() == ["backprop", *RIVALS] * 3
    assert set(gains["split"]) == {"official", "pooled"}
    first = gains[:5].set_index("method")
    table = pd.read_csv(project.results / "error_table.csv", index_col="method").loc[first.index]
    columns = ["setting", "error_pct", "validation_error_pct", "gain_pct"]
    pd.testing.assert_frame_equal(first[columns], table[columns], check_dtype=False)
    assert "When does <code>smoothing</code> help?" in (project.results / "report.html").read_text()
