import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import zoom
from sklearn.datasets import load_digits
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPClassifier

from usps_srm.common.errors import UserError
from usps_srm.common.storage import write_arrays
from usps_srm.data.digits import Digits
from usps_srm.studies.structures.elements import (
    MOST_DIGITS,
    Machine,
    Split,
    Structure,
    make_splits,
    tabulate,
)
from usps_srm.studies.structures.findings import structure_picks
from usps_srm.studies.structures.jobs import fit_structures
from usps_srm.studies.structures.linear_machines import commonest_pair, margin_structure
from usps_srm.studies.structures.scoring import score_structures


def bundled(count, classes):
    bundle = load_digits(n_class=classes)
    images = zoom(bundle.images[:count] / 8 - 1, (1, 2, 2), order=1).astype(np.float32)
    return Digits(images, bundle.target[:count], tuple(map(str, range(classes))))


def study(folder, train, test, most_folds=1):
    files = [folder / f"{name}.npz" for name in ("train", "folds", "test_images")]
    train.save(files[0])
    write_arrays(files[1], {"fold": np.arange(len(train)) % 3})
    write_arrays(files[2], {"images": test.images})
    fit_structures(*files, most_folds, folder / "unscored.npz")
    write_arrays(folder / "labels.npz", {"labels": test.labels})  # only now
    score_structures([folder / "unscored.npz"], folder / "labels.npz", folder / "out.csv")
    return pd.read_csv(folder / "out.csv")


@pytest.fixture(scope="module")
def digits():
    everything = bundled(500, classes=4)
    return everything.take(np.arange(400)), everything.take(np.arange(400, 500))


@pytest.fixture(scope="module")
def table(tmp_path_factory, digits):
    return study(tmp_path_factory.mktemp("structures"), *digits)


def test_each_structure_grows_and_has_one_pick_of_each_kind(table):
    assert table.structure.nunique() == 4
    for _, rows in table.groupby("structure"):
        assert rows.h.is_monotonic_increasing
        assert rows.train_error_pct.iloc[-1] < rows.train_error_pct.iloc[0]
        assert rows.picked_by_bound.sum() == rows.picked_by_validation.sum() == 1


def test_margin_errors_only_fall_as_the_margin_narrows(table):
    assert table[table.structure == "margin"].train_error_pct.is_monotonic_decreasing


def test_the_smallest_linear_machine_is_least_squares_on_the_amount_of_ink(table, digits):
    train, test = digits
    row = table[table.structure == "linear_smoothing"].iloc[0]
    pair = pd.Series(train.labels).value_counts().index[:2].sort_values()
    in_pair, held_out = np.isin(train.labels, pair), np.arange(len(train)) % 3 == 0
    fit = train.take(in_pair & ~held_out)
    parts = [fit, train.take(in_pair & held_out), test.take(np.isin(test.labels, pair))]

    def ink(part):
        return part.images.sum(axis=(1, 2))[:, None]

    line = LinearRegression().fit(ink(fit), fit.labels == pair[1])
    errors = [np.mean((line.predict(ink(p)) > 0.5) != (p.labels == pair[1])) for p in parts]
    found = [row.train_error_pct, row.validation_error_pct, row.test_error_pct]
    assert found == pytest.approx(100 * np.array(errors))
    assert (row.h, row.n, row.task) == (2, len(fit), f"{pair[0]} vs {pair[1]}")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_architectures_h_counts_the_networks_parameters(table):
    network = MLPClassifier((8,), max_iter=1).fit(np.eye(4, 256), range(4))
    row = table[(table.structure == "architecture") & (table.element == 8)]
    assert row.h.item() == sum(array.size for array in network.coefs_ + network.intercepts_)


def test_digits_inside_the_margin_count_as_errors():
    images = np.zeros((40, 16, 16), np.float32)
    images[:20, 0], images[20:, 0] = -0.9, 0.9  # two points, each 3.6 from the plane between them
    digits = Digits(images, np.repeat([0, 1], 20), ("a", "b"))
    rows = tabulate(margin_structure([Split(digits, digits, images)], [0, 1]), digits.classes)
    assert rows.train_error_pct.tolist() == [100 * (margin > 3.6) for margin in rows.element]
    assert rows.h.tolist() == (np.ceil((3.6 / rows.element) ** 2) + 1).tolist()


@pytest.mark.parametrize(("rule", "pick"), [("minimum", 3), ("first_rise", 1)])
def test_the_bound_and_validation_pick_apart(rule, pick):
    figures = {1: (1, 0.4, 0.4), 2: (2, 0.4, 0.3), 3: (10, 0.01, 0.2), 4: (500, 0, 0.1)}
    elements = {k: [Machine(h, 1000, nu, v, np.zeros(1))] for k, (h, nu, v) in figures.items()}
    rows = tabulate(Structure("s", "k", "bound", "given", [0, 1], elements, rule), "ab")
    assert rows.element[rows.picked_by_bound].item() == pick
    assert rows.element[rows.picked_by_validation].item() == 4
    assert rows.guaranteed_risk_pct[2] == pytest.approx(26.6864, abs=1e-4)
    assert rows.vacuous.tolist() == [True, True, False, True]


def test_twenty_digits_with_text_labels_and_no_test_digit_of_the_pair(tmp_path):
    labels = np.repeat([0, 1, 2], [9, 9, 2])
    train = Digits(bundled(20, classes=3).images, labels, ("=one", "two, three", "é"))
    table = study(tmp_path, train, train.take(labels == 2), most_folds=3)
    on_pair = table.classes == 2
    assert set(table.task[on_pair]) == {"'=one vs two, three"}
    assert table.test_error_pct.isna().tolist() == on_pair.tolist()
    assert table.filter(regex="^(?!test_error|gain_)").notna().all(axis=None)


def test_two_classes_of_blank_images(tmp_path):
    blank = Digits(np.full((20, 16, 16), -1, np.float32), np.arange(20) % 2, ("a", "b"))
    table = study(tmp_path, blank, blank)
    assert table.vacuous.all()
    assert (table.test_error_pct == 50).all()


def test_splits_are_capped_and_skip_a_fold_that_holds_a_whole_class():
    labels = (np.arange(MOST_DIGITS + 500) % 4 == 0).astype(int)
    digits = Digits(np.zeros((len(labels), 1, 1)), labels, ("a", "b"))
    splits = make_splits(digits, np.arange(len(labels)) % 4, digits.images, [0, 1], most=9)
    assert [len(split.fit) + len(split.held_out) for split in splits] == [MOST_DIGITS] * 3
    with pytest.raises(UserError, match="two classes"):
        make_splits(digits, labels, digits.images, [0, 1], most=9)


def test_commonest_pair():
    assert commonest_pair(np.array([0, 3, 3, 3, 1, 1, 2, 2])) == [1, 3]


def test_each_element_is_paired_with_validations_pick(table):
    for _, rows in table.groupby("structure"):
        (picked,) = rows.test_error_pct[rows.picked_by_validation]
        np.testing.assert_allclose(rows.gain_pct, picked - rows.test_error_pct, atol=1e-9)


def test_a_pick_at_the_first_rise_is_told_apart_from_the_least_risk():
    table = pd.DataFrame({"structure": "margin", "guaranteed_risk_pct": [141, 150, 99]})
    is_first = table.index == 0
    [picks] = structure_picks(table.assign(picked_by_bound=is_first, picked_by_validation=is_first))
    assert [row["guaranteed_risk_pct"] for row in (picks.bound, picks.least)] == [141, 99]
