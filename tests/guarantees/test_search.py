import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse
from scipy.stats import beta
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from usps_srm.guarantees import RejectingClassifier, SRMSearch, certify

X, Y = make_classification(1000, n_informative=4, flip_y=0.15, random_state=0)
TREE, DEPTHS = DecisionTreeClassifier(random_state=0), {"max_depth": range(1, 9)}


class Column(ClassifierMixin, BaseEstimator):
    """Predicts one column of its input, and remembers what it was trained on."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        self.seen_, self.classes_ = X, np.array([0, 1])
        return self

    def predict(self, X):
        return X[:, self.column]


def test_the_winner_is_the_model_that_was_certified_with_its_share_of_delta():
    rng = np.random.default_rng(0)
    data = np.column_stack([rng.random((600, 3)) < [0.3, 0.1, 0.2], np.arange(600)])
    search = SRMSearch(Column(), {"column": [0, 1, 2]}).fit(data, np.zeros(600, int))
    unseen = np.delete(data, search.best_estimator_.seen_[:, -1], axis=0)
    errors = unseen[:, 1].sum()
    assert (search.best_params_, len(unseen), search.is_rigorous_) == ({"column": 1}, 300, True)
    assert search.guaranteed_risk_ == pytest.approx(beta.isf(0.05 / 3, errors + 1, 300 - errors))
    assert search.certificate_.delta == 0.05


def test_groups_are_split_whole_and_count_as_the_draws():
    rng = np.random.default_rng(0)
    groups = rng.integers(60, size=600)
    data = np.column_stack([rng.random(600) < 0.1, groups])
    search = SRMSearch(Column(), {}).fit(data, np.zeros(600, int), [("id", g) for g in groups])
    seen = search.best_estimator_.seen_
    is_unseen = ~np.isin(groups, seen[:, 1])
    assert (len(seen) + is_unseen.sum(), search.certificate_.n) == (600, 30)
    rates = pd.Series(data[is_unseen, 0]).groupby(groups[is_unseen]).mean()
    assert search.certificate_.error == pytest.approx(rates.mean())


@pytest.mark.parametrize("seed", [0, 1])
def test_the_groups_that_certify_are_not_the_first_by_name(seed):
    # The first half of the sites is easy, and the second is all wrong.
    sites = np.arange(200).repeat(2)
    search = SRMSearch(Column(), {}, random_state=seed)
    search.fit((sites >= 100)[:, None].astype(int), np.zeros(400, int), sites)
    assert search.certificate_.error == pytest.approx(0.5, abs=0.12)


@pytest.mark.slow
@pytest.mark.parametrize("grouped", [False, True])
def test_the_winners_bound_seldom_fails_though_it_was_the_luckiest(most_failures, grouped):
    rng, failures = np.random.default_rng(0), 0
    search = SRMSearch(Column(), {"column": range(5)})
    for _ in range(1000):
        groups = np.arange(120).repeat(rng.integers(1, 9, 120) if grouped else 1)
        data = rng.random((len(groups), 5)) < rng.beta(0.6, 1.4, (120, 5))[groups]
        search.fit(data, np.zeros(len(data), int), groups if grouped else None)
        failures += search.guaranteed_risk_ < 0.3
    assert failures <= most_failures


@pytest.mark.parametrize("inequality", [6, 10])
def test_with_a_capacity_it_is_the_papers_inequality_on_all_the_data(inequality):
    model = make_pipeline(SelectKBest(), LogisticRegression())
    search = SRMSearch(
        model, {"selectkbest__k": [2, 5, 20]}, capacity=lambda p: p["selectkbest__k"] + 1
    )
    found = search.set_params(inequality=inequality).fit(X, Y).results_
    h, nu = np.array([3, 6, 21]), found["train_error"].to_numpy()
    cost = h * (np.log(2000 / h) + 1) - np.log(0.05 / 3)
    terms = {6: np.sqrt(cost / 1000), 10: 2 * cost / 1000 * (1 + np.sqrt(1 + nu * 1000 / cost))}
    np.testing.assert_allclose(found["guaranteed_risk"], nu + terms[inequality])
    assert search.guaranteed_risk_ == found["guaranteed_risk"].min()
    assert nu[search.best_index_] == pytest.approx(1 - search.score(X, Y))


@pytest.mark.parametrize(
    ("capacity", "is_proven", "classes", "doubt"),
    [
        (lambda params: 21, True, 2, None),
        (lambda params: 21, False, 2, "h is a proxy"),
        (lambda params: 21, True, 3, "for two classes"),
        ("measured", False, 2, "h was measured"),
    ],
)
def test_only_a_proven_h_with_two_classes_is_rigorous(capacity, is_proven, classes, doubt):
    search = SRMSearch(RidgeClassifier(), {}, capacity=capacity, capacity_is_proven=is_proven)
    search.fit(X, np.arange(1000) % classes)
    assert search.is_rigorous_ is (doubt is None)
    assert (doubt or "exceeds its h.") in str(search.certificate_)


def test_the_measured_h_of_a_linear_rule_is_near_its_inputs_plus_one():
    rng = np.random.default_rng(0)
    inputs, labels = rng.normal(size=(800, 39)), rng.choice(["no", "yes"], 800)
    model = make_pipeline(make_column_transformer(("passthrough", [0])), RidgeClassifier(1e-6))
    grid = {"columntransformer__transformers": [[("k", "passthrough", slice(k))] for k in (9, 39)]}
    h = SRMSearch(model, grid, capacity="measured").fit(inputs, labels).results_["h"]
    np.testing.assert_allclose(h, [10, 40], rtol=0.4)


def test_h_is_measured_on_the_samples_that_are_large_enough_for_the_model():
    search = SRMSearch(KNeighborsClassifier(), {"n_neighbors": [3, 25]}, capacity="measured")
    few, many = search.fit(X[:200], Y[:200]).results_["h"]
    assert few > 2 * many
    with pytest.raises(ValueError, match="n_neighbors"):
        search.set_params(param_grid={"n_neighbors": [201]}).fit(X[:200], Y[:200])


def test_an_arrow_table_gives_what_its_array_gives():
    table = pytest.importorskip("pyarrow").table({f"x{i}": x for i, x in enumerate(X.T)})
    risks = [SRMSearch(TREE, {"max_depth": [3]}).fit(x, Y).guaranteed_risk_ for x in (table, X)]
    assert risks[0] == risks[1]
    with pytest.raises(ValueError, match="X is None"):
        SRMSearch(TREE, {}).fit(None, Y)


def test_a_model_that_fits_any_labels_is_promised_nothing():
    search = SRMSearch(TREE, {"max_depth": [None]}, capacity="measured").fit(X[:200], Y[:200])
    assert search.guaranteed_risk_ > 1


def forms():
    rng = np.random.default_rng(0)
    y = rng.choice(["ham", "spam"], 400)
    texts = [f"{'hello' if label == 'ham' else 'offer'} w{rng.integers(9)}" for label in y]
    index, counts = rng.permutation(400) + 1000, CountVectorizer().fit_transform(texts)
    by_name = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["text"]))
    reader = make_pipeline(CountVectorizer(), MultinomialNB())
    yield reader, texts, list(y)
    yield reader, pd.Series(texts, index), pd.Series(y, index, dtype="category")
    yield make_pipeline(by_name, LogisticRegression()), pd.DataFrame({"text": texts}, index), y
    yield MultinomialNB(), sparse.coo_matrix(counts), pd.DataFrame({"y": y}, index)
    yield MultinomialNB(), sparse.csr_array(counts), pd.Series(y == "ham", index, dtype="boolean")
    yield MultinomialNB(), counts.toarray().tolist(), pd.Series(y == "ham", dtype="Int64")


@pytest.mark.parametrize(("model", "data", "y"), list(forms()))
def test_any_data_that_the_model_takes_will_do(model, data, y):
    groups = pd.Series(np.arange(400) // 2, index=np.arange(400)[::-1]).astype(str)
    search = SRMSearch(model, {}).fit(data, y, groups)
    assert search.guaranteed_risk_ < 0.05
    assert certify(search, data, y, groups).error == 0
    assert RejectingClassifier(search, max_error=0.1).fit(data, y, groups).accepts(data).all()
    assert SRMSearch(model, {}, capacity="measured").fit(data, y).results_["h"][0] < 60


def test_a_precomputed_kernel_gives_what_its_features_give():
    risks = [
        SRMSearch(SVC(kernel=kernel), {"C": [0.01]}).fit(data, Y).guaranteed_risk_
        for kernel, data in {"linear": X, "precomputed": X @ X.T}.items()
    ]
    assert risks[0] == risks[1]


def test_it_is_a_seeded_scikit_learn_classifier():
    first, same, other = (SRMSearch(TREE, DEPTHS, random_state=s).fit(X, Y) for s in (0, 0, 1))
    assert first.results_.equals(same.results_)
    assert not first.results_.equals(other.results_)
    assert cross_val_score(first, X, Y, cv=2, scoring="roc_auc").min() > 0.6
    assert not hasattr(first, "decision_function")
    assert not hasattr(TREE, "tree_")


@pytest.mark.parametrize("capacity", [None, lambda params: 2 ** params["max_depth"]])
def test_the_plots_bars_add_up_to_the_bound_and_its_minimum_is_marked(capacity):
    search = SRMSearch(TREE, DEPTHS, capacity=capacity).fit(X, Y)
    ax = search.plot(Figure().subplots())
    terms, errors = ax.containers
    assert [bar.get_y() for bar in terms] == [bar.get_height() for bar in errors]
    tops = [bar.get_y() + bar.get_height() for bar in terms]
    np.testing.assert_allclose(tops, 100 * search.results_["guaranteed_risk"])
    assert ax.texts[0].xy == pytest.approx((np.argmin(tops), min(tops)))
    assert ("Guaranteed" in ax.get_legend().texts[0].get_text()) is search.is_rigorous_


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"delta": 2}, "delta"),
        ({"held_out": 1}, "held_out"),
        ({"capacity": 5}, "capacity must be"),
        ({"capacity": "vc"}, "capacity must be"),
        ({"capacity": lambda params: -1}, "finite h"),
        ({"capacity": lambda params: None}, "finite h"),
        ({"capacity": "measured", "capacity_is_proven": True}, "capacity_is_proven"),
        ({"inequality": 7}, "6 or 10"),
        ({"param_grid": []}, "no candidate"),
        ({"param_grid": {"max_depth": 3}}, "not a grid"),
        ({"param_grid": {"depth": [3]}}, "Invalid parameter"),
        ({"estimator": LinearRegression()}, "classifier"),
        ({"estimator": DecisionTreeClassifier}, "classifier"),
    ],
)
def test_bad_arguments_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        SRMSearch(**{"estimator": TREE, "param_grid": DEPTHS} | change).fit(X, Y)


def test_groups_that_cannot_be_honoured_are_refused():
    with pytest.raises(ValueError, match="groups need capacity=None"):
        SRMSearch(TREE, DEPTHS, capacity="measured").fit(X, Y, np.arange(1000) // 10)
    with pytest.raises(ValueError, match="two groups"):
        SRMSearch(TREE, DEPTHS).fit(X, Y, ["one"] * 1000)
