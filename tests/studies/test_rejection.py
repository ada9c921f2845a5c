import numpy as np
import pytest

from usps_srm.protocol.measures import error_after_rejecting
from usps_srm.protocol.records import Result
from usps_srm.protocol.scored import Scored
from usps_srm.studies.rejection.jobs import rejection_tables


def scored(method, wrong, confidence):
    wrong = np.atleast_2d(wrong).astype(int)
    labels = np.zeros(wrong.shape[1], int)
    return Scored(
        Result.model_construct(method=method), ["a", "b"], labels, wrong, np.atleast_2d(confidence)
    )


def test_the_least_sure_digits_go_first_and_seeds_are_averaged():
    rng = np.random.default_rng(0)
    wrong, confidence = rng.random((3, 50)) < 0.3, rng.random((3, 50))
    expected = [
        np.mean([w[c >= np.sort(c)[j]].mean() for w, c in zip(wrong, confidence, strict=True)])
        for j in range(50)
    ]
    assert error_after_rejecting(wrong, confidence) == pytest.approx(expected)


def test_equally_sure_digits_gain_nothing_from_their_order():
    wrong = np.array([[True, True, False, False, False]])
    assert error_after_rejecting(wrong, np.ones((1, 5))) == pytest.approx([0.4] * 5)


def test_the_rejection_needed_is_the_least_that_leaves_one_percent():
    rank = np.arange(1000)
    curves, needed = rejection_tables(
        [
            scored("ranks_well", rank < 109, rank),  # refusing 100 leaves 9 errors in 900
            scored("good_already", rank < 10, rank),
            scored("sure_when_wrong", rank < 109, -rank),
        ]
    )
    assert needed["rejected_pct"].tolist() == pytest.approx([10, 0, np.nan], nan_ok=True)
    curve = curves[curves["method"] == "ranks_well"].set_index("rejected_pct")["error_pct"]
    assert curve[[0, 5, 20]].tolist() == pytest.approx([10.9, 100 * 59 / 950, 0])


def test_a_single_test_digit_has_a_curve():
    curves, _ = rejection_tables([scored("m", [True], [0.5])])
    assert curves.to_numpy().tolist() == [["m", 0, 100]]
