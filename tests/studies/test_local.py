import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta
from sklearn.datasets import load_digits

from usps_srm.common.storage import write_arrays
from usps_srm.data.digits import Digits
from usps_srm.data.pixels import to_images
from usps_srm.estimators import PointwiseRidgeClassifier
from usps_srm.protocol.statistics import paired_gain
from usps_srm.studies.edges import edge_features
from usps_srm.studies.local.balls import certify_balls, measure_sizes
from usps_srm.studies.local.measurements import measure_criteria
from usps_srm.studies.local.scoring import score_local

GRID = {"neighbours": [40, 20], "decay": [30, 3, 0.3]}


@pytest.fixture(scope="module")
def problem():
    """Noisy, so that fits differ and no two neighbours are equally near."""
    bundle = load_digits()
    noise = np.random.default_rng(0).normal(size=(400, 8, 8))
    images = (bundle.images[:400] / 8 - 1 + 0.7 * noise).astype(np.float32)
    rows = images.reshape(len(images), -1)
    return rows[:260], bundle.target[:260], rows[260:]


def test_the_study_predicts_as_the_tables_method_does(problem):
    predicted, rows = measure_criteria(*problem, GRID)
    expected = PointwiseRidgeClassifier().fit(*problem[:2])._sweep(problem[2], rows).argmax(axis=2)
    assert np.array_equal(predicted, expected)
    assert len(np.unique(predicted, axis=0)) > 1


@pytest.mark.parametrize("decimals", [9, 1])  # with one, most distances tie
def test_the_best_ball_is_covered_and_would_not_be_if_its_choice_were_free(decimals):
    """Labels are tosses of a fair coin, so every rule's risk in every ball is a half."""
    rng, sizes, failures = np.random.default_rng(0), (5, 10, 20, 40, 80), []
    for _ in range(200):
        X, labels = rng.random((100, 1)).round(decimals), rng.integers(2, size=100)
        balls = [certify_balls(X, labels, 2, [[0.5]], sizes, delta) for delta in (0.09, 0.9)]
        failures.append([own.certificate.min() < 0.5 for own in balls])
        inside = balls[0].radius > np.abs(X - 0.5).T
        np.testing.assert_array_equal(balls[0].inside[:, 0], inside.sum(axis=1))
    paid, free = np.mean(failures, axis=0)
    assert paid <= 0.09 < free


def test_the_tradeoff_is_clopper_and_pearsons_bound_in_each_ball_with_delta_shared():
    bundle = load_digits()
    images, labels = to_images(bundle.images[:340], (0, 16)), bundle.target[:300]
    predicted, rows = measure_sizes(Digits(images[:300], labels, tuple("0123456789")), images[300:])
    assert [row["neighbours"] for row in rows[:-1]] == [12, 25, 50, 100, 200, 299]
    X = edge_features(images)
    nearest = np.square(X[300:, None] - X[:300]).sum(axis=2).argsort()[:, :25]
    votes = np.eye(10)[labels[nearest]].sum(axis=1)
    errors = 25 - votes.max(axis=1)
    np.testing.assert_array_equal(predicted[1], votes.argmax(axis=1))
    assert rows[1]["train_error_pct"] == pytest.approx(4 * errors.mean())
    risks = 100 * beta.isf(0.05 / (6 * 10), errors + 1, 25 - errors)
    assert rows[1]["guaranteed_risk_pct"] == pytest.approx(risks.mean())
    assert rows[-1]["is_chosen"]
    assert rows[-1]["guaranteed_risk_pct"] < min(row["guaranteed_risk_pct"] for row in rows[:-1])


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
    _, rows = measure_criteria(
        points[twice], labels[twice], queries, {"neighbours": [40], "decay": [1e-30]}
    )
    assert rows[-1]["diverged"]
    assert rows[-1]["widest_stiffest_pct"] is None


def test_scoring_uses_the_sampled_rows_and_pairs_each_criterion_with_the_bound(tmp_path):
    labels, rows = np.arange(200) % 2, np.arange(1, 101)
    right = labels[rows]
    predicted = np.stack([np.where(rows <= 20, 1 - right, right), right, 0 * right])
    table = [{"criterion": name, "diverged": name == "lost"} for name in ("bound", "good", "lost")]
    arrays = {"rows": rows, "sizes": predicted, "criteria": predicted}
    write_arrays(tmp_path / "fits.npz", arrays, {"sizes": table, "criteria": table})
    write_arrays(tmp_path / "labels.npz", {"labels": labels, "groups": np.arange(200) // 4})
    score_local(*(tmp_path / name for name in ("fits.npz", "labels.npz", "s.csv", "c.csv")))
    scored = pd.read_csv(tmp_path / "c.csv")
    assert scored["test_error_pct"].tolist() == pytest.approx([20, 0, np.nan], nan_ok=True)
    assert scored["gain_pct"].tolist() == pytest.approx([np.nan, 20, np.nan], nan_ok=True)
    assert scored["gain_verdict"][1] == "gain"
    wrong = predicted != right  # two criteria are compared with the bound, so each gets 97.5%
    low = paired_gain(wrong[:1], wrong[1:2], 0.975, rows // 4)[1][0]
    assert scored["gain_low_pct"][1] == pytest.approx(100 * low)
