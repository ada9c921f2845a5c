import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import Ridge

from usps_srm.common.storage import write_arrays
from usps_srm.estimators import LocalRidgeClassifier, PointwiseRidgeClassifier
from usps_srm.studies.local.measurements import measure_criteria, measure_sizes, neighbourhood_sizes
from usps_srm.studies.local.scoring import score_local
from usps_srm.theory.bounds import c0

GRID = {"neighbours": [40, 20], "decay": [30, 3, 0.3]}


@pytest.fixture(scope="module")
def problem():
    """Noisy, so that fits differ and no two neighbours are equally near."""
    bundle = load_digits()
    noise = np.random.default_rng(0).normal(size=(400, 8, 8))
    images = (bundle.images[:400] / 8 - 1 + 0.7 * noise).astype(np.float32)
    rows = images.reshape(len(images), -1)
    return rows[:260], bundle.target[:260], rows[260:]


def test_sizes_reach_past_the_grid_but_not_past_the_digits():
    assert neighbourhood_sizes([200, 70], 7291) == [3, 6, 12, 25, 50, 70, 100, 200, 400]
    assert neighbourhood_sizes([200], 20) == [3, 6, 12, 20]
    assert neighbourhood_sizes([1], 20) == [1]
    assert max(neighbourhood_sizes([500], 7291)) == 500


@pytest.mark.parametrize(
    ("measure", "learner"),
    [(measure_sizes, LocalRidgeClassifier), (measure_criteria, PointwiseRidgeClassifier)],
)
def test_the_study_predicts_as_the_tables_method_does(problem, measure, learner):
    predicted, rows = measure(*problem, GRID)
    expected = learner().fit(*problem[:2])._sweep(problem[2], rows).argmax(axis=2)
    assert np.array_equal(predicted, expected)
    assert len(np.unique(predicted, axis=0)) > 1


def test_the_tradeoff_agrees_with_scikit_learns_ridge(problem):
    points, labels, queries = problem
    [row] = [row for row in measure_sizes(*problem, GRID)[1] if row["neighbours"] == 40]
    alpha = 3 * points.var(axis=0).sum()
    errors, capacities = [], []
    for query in queries:
        near = np.square(points - query).sum(axis=1).argsort()[:40]
        hat = Ridge(alpha).fit(points[near], np.eye(40)).predict(points[near])
        answers = (hat @ np.eye(10)[labels[near]]).argmax(axis=1)
        errors.append(100 * np.mean(answers != labels[near]))
        capacities.append(10 * np.trace(hat))  # ten outputs
    assert row["train_error_pct"] == pytest.approx(np.mean(errors), abs=0.05)
    assert row["train_error_pct"] > 1
    assert row["h"] == pytest.approx(np.mean(capacities), rel=1e-3)
    risk = np.mean(errors + 100 * c0(capacities, 40))
    assert row["guaranteed_risk_pct"] == pytest.approx(risk, rel=1e-3)


def test_with_no_training_error_the_bound_takes_the_widest_stiffest_fit(problem):
    points, labels, queries = problem
    far = np.vstack([points, points[:1] + 10])  # of another class, and nobody's neighbour
    one_class = far, np.arange(len(far)) == len(points)
    by_name = {
        name: {
            row["criterion"]: row["widest_stiffest_pct"]
            for row in measure_criteria(*digits, queries, GRID)[1]
        }
        for name, digits in (("one", one_class), ("ten", (points, labels)))
    }
    assert by_name["one"]["bound"] == 100
    assert by_name["ten"]["leave_one_out"] < 50


def test_a_singular_fit_is_marked_as_diverged(problem):
    points, labels, queries = problem
    twice = np.arange(len(points)) // 2
    _, rows = measure_sizes(
        points[twice], labels[twice], queries, {"neighbours": [40], "decay": [1e-30]}
    )
    assert rows[-1]["diverged"]
    assert rows[-1]["guaranteed_risk_pct"] is None


def test_scoring_uses_the_sampled_rows_and_pairs_each_criterion_with_the_bound(tmp_path):
    labels, rows = np.arange(200) % 2, np.arange(1, 101)
    right = labels[rows]
    predicted = np.stack([np.where(rows <= 20, 1 - right, right), right, 0 * right])
    table = [{"criterion": name, "diverged": name == "lost"} for name in ("bound", "good", "lost")]
    arrays = {"rows": rows, "sizes": predicted, "criteria": predicted}
    write_arrays(tmp_path / "fits.npz", arrays, {"sizes": table, "criteria": table})
    write_arrays(tmp_path / "labels.npz", {"labels": labels})
    score_local(*(tmp_path / name for name in ("fits.npz", "labels.npz", "s.csv", "c.csv")))
    scored = pd.read_csv(tmp_path / "c.csv")
    assert scored["test_error_pct"].tolist() == pytest.approx([20, 0, np.nan], nan_ok=True)
    assert scored["gain_pct"].tolist() == pytest.approx([np.nan, 20, np.nan], nan_ok=True)
    assert scored["gain_verdict"][1] == "gain"
