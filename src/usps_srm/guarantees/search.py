"""Section 7, structural risk minimisation, as a scikit-learn search."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone, is_classifier
from sklearn.model_selection import GroupShuffleSplit, ParameterGrid
from sklearn.utils import Tags, check_random_state, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from usps_srm.guarantees import arguments
from usps_srm.guarantees.certificate import Certificate
from usps_srm.guarantees.held_out import from_mistakes
from usps_srm.theory.bounds import Interval, guaranteed_risk
from usps_srm.theory.measured_vc import fit_vc_dimension, measure_gap

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INTERVALS: dict[int, Interval] = {6: "c0", 10: "c1"}
LARGEST_HALF, HALF_SIZES, REPEATS = 2000, 6, 8  # of the samples that measure h

# A fitted candidate, its certificate, and its columns of `results_`.
Tried = tuple[Any, Certificate, dict[str, float]]


def _has(method: str) -> Callable[[Any], bool]:
    return lambda search: hasattr(getattr(search, "best_estimator_", search.estimator), method)


class SRMSearch(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Like `GridSearchCV`, but it chooses the candidate of least guaranteed risk.

    The candidates share `delta` equally, so that the winner's bound holds although it was chosen.

    Parameters
    ----------
    estimator : classifier
        Any of scikit-learn's kind, including a `Pipeline`.
    param_grid : dict or list of dicts
        As for `GridSearchCV`. Put the simplest candidate first: a tie goes to the earlier one.
    capacity : None, function or "measured", default=None
        With None, each candidate is trained on one part of the data and certified on the rest.
        Otherwise it is trained on all the data, and the paper's inequality bounds its risk from
        its VC dimension h. A function takes a candidate's dict of hyperparameters and returns h.
        "measured" estimates h from how well the candidate fits random labels.
    capacity_is_proven : bool, default=False
        Whether the function is a proven upper bound on the VC dimension. Otherwise it counts as
        a proxy, such as the number of weights.
    inequality : {6, 10}, default=6
        Which of the paper's bounds goes with h. 10 is tighter when the risk is small.
    held_out : float, default=0.5
        With `capacity=None`, the share of the examples, or of the groups, that certifies.
    delta : float, default=0.05
        The bound holds with probability 1 - delta.
    random_state : int, RandomState or None, default=0
        Seeds the split, or the measurement of h.

    Attributes
    ----------
    best_estimator_ : classifier
        The very model that the bound is about. It is never refitted.
    best_params_ : dict
    best_index_ : int
        The winner's row of `results_`.
    guaranteed_risk_ : float
        Its bound, as a fraction. The paper's inequalities can exceed 1, which promises nothing.
    is_rigorous_ : bool
        Whether the bound is a proof, given independent draws. It is with `capacity=None`, and
        with a proven h and two classes.
    certificate_ : Certificate
        The promise and its premise.
    results_ : DataFrame
        For each candidate: `params`, `train_error`, `held_out_error` or `h`, `confidence_term`
        and `guaranteed_risk`, which is `train_error` plus `confidence_term`.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from usps_srm.guarantees import SRMSearch
    >>> search = SRMSearch(DecisionTreeClassifier(random_state=0), {"max_depth": [1, 6]})
    >>> search.fit(*make_moons(1000, random_state=0)).best_params_
    {'max_depth': 6}
    """

    def __init__(
        self,
        estimator: Any,
        param_grid: Any,
        *,
        capacity: Callable[[dict[str, Any]], float] | Literal["measured"] | None = None,
        capacity_is_proven: bool = False,
        inequality: Literal[6, 10] = 6,
        held_out: float = 0.5,
        delta: float = 0.05,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.estimator = estimator
        self.param_grid = param_grid
        self.capacity = capacity
        self.capacity_is_proven = capacity_is_proven
        self.inequality = inequality
        self.held_out = held_out
        self.delta = delta
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: arguments.Groups = None) -> Self:
        """Try every candidate. `groups` are split whole, and count as draws, as in `certify`."""
        grid = self._checked_grid(groups)
        if X is None:
            raise ValueError("Expected the examples, but X is None.")
        X, y = indexable(X, arguments.class_labels("y", y))
        share = float(self.delta) / len(grid)
        if self.capacity is None:
            tried = self._by_held_out(grid, X, y, groups, share)
        else:
            tried = self._by_capacity(grid, X, y, share)
        rows, least = [], np.inf
        for index, (model, certificate, row) in enumerate(tried):
            term = certificate.risk - row["train_error"]
            rows.append(row | {"confidence_term": term, "guaranteed_risk": certificate.risk})
            if certificate.risk < least:
                least, best = certificate.risk, (index, model, certificate)
        self.best_index_, self.best_estimator_, certificate = best
        self.best_params_, self.guaranteed_risk_ = grid[self.best_index_], least
        self.certificate_ = replace(certificate, delta=float(self.delta))
        self.classes_ = self.best_estimator_.classes_
        self.is_rigorous_ = self.capacity is None or not self._doubts(y)
        self.results_ = pd.DataFrame({"params": grid}).join(pd.DataFrame(rows))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The chosen model's labels."""
        check_is_fitted(self)
        return self.best_estimator_.predict(X)

    @available_if(_has("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """The chosen model's probabilities."""
        check_is_fitted(self)
        return self.best_estimator_.predict_proba(X)

    @available_if(_has("decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """The chosen model's scores."""
        check_is_fitted(self)
        return self.best_estimator_.decision_function(X)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each candidate's training error and confidence term, their sum, and its minimum."""
        from usps_srm.guarantees.figure import draw_structure  # matplotlib is slow to import

        check_is_fitted(self)
        return draw_structure(self.results_, self.best_index_, self.is_rigorous_, ax)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags

    def _checked_grid(self, groups: arguments.Groups) -> list[dict[str, Any]]:
        arguments.chance("delta", self.delta)
        arguments.chance("held_out", self.held_out)
        if not isinstance(self.estimator, BaseEstimator) or not is_classifier(self.estimator):
            raise ValueError(f"estimator must be a classifier, got {self.estimator!r}.")
        if not callable(self.capacity) and self.capacity not in (None, "measured"):
            raise ValueError(
                f"capacity must be None, a function or 'measured', got {self.capacity!r}."
            )
        if self.capacity_is_proven not in ((False, True) if callable(self.capacity) else (False,)):
            raise ValueError("capacity_is_proven must be False, or True with a function for h.")
        if self.inequality not in tuple(INTERVALS):
            raise ValueError(f"inequality must be 6 or 10, got {self.inequality!r}.")
        if groups is not None and self.capacity is not None:
            raise ValueError(
                "groups need capacity=None: the paper's inequalities assume independent examples."
            )
        try:
            grid = list(ParameterGrid(self.param_grid))
        except TypeError as error:
            raise ValueError(f"param_grid is not a grid. {error}") from None
        if not grid:
            raise ValueError("param_grid has no candidate.")
        for params in grid:
            self._candidate(params)  # refuses an unknown name before anything is trained
        return grid

    def _candidate(self, params: dict[str, Any]) -> Any:
        return clone(self.estimator).set_params(**clone(params, safe=False))

    def _by_held_out(
        self, grid: list[dict], X: Any, y: np.ndarray, groups: arguments.Groups, delta: float
    ) -> Iterator[Tried]:
        numbers = None if groups is None else arguments.group_numbers(groups, len(y))
        if numbers is not None and not numbers.any():
            raise ValueError("It takes two groups or more: some to train on, and some to certify.")
        seed = self.random_state
        if numbers is not None:  # the seed that shuffled their names would put them back in order
            seed = check_random_state(seed).randint(1, 2**31)
        # Not stratified: a split that looks at the labels would make the draws dependent.
        splitter = GroupShuffleSplit(1, test_size=self.held_out, random_state=seed)
        [parts] = splitter.split(y, groups=np.arange(len(y)) if numbers is None else numbers)
        seen = parts[0]
        for params in grid:
            model = self._candidate(params)
            model.fit(_take(X, seen, seen, model), y[seen])
            on_seen, certificate = (
                from_mistakes(
                    arguments.mistakes(model, _take(X, rows, seen, model), y[rows]),
                    None if numbers is None else numbers[rows],
                    delta,
                )
                for rows in parts
            )
            draws = "examples" if numbers is None else "groups"
            premise = (
                f"the {draws} were drawn independently from the same population as the new ones, "
                "and the candidates were fixed without looking at them"
            )
            row = {"train_error": on_seen.error, "held_out_error": certificate.error}
            yield model, replace(certificate, premise=premise), row

    def _by_capacity(
        self, grid: list[dict], X: Any, y: np.ndarray, delta: float
    ) -> Iterator[Tried]:
        if callable(self.capacity):
            capacities = [self.capacity(dict(params)) for params in grid]
        else:
            seed = check_random_state(self.random_state).randint(2**31)
            capacities = [_measure(self._candidate(params), X, y, seed) for params in grid]
        for params, h in zip(grid, capacities, strict=True):
            if not isinstance(h, Real) or not 0 < float(h) < np.inf:
                raise ValueError(f"capacity must give a finite h above 0, got {h!r} for {params}.")
        for params, h in zip(grid, capacities, strict=True):
            model = self._candidate(params).fit(X, y)
            error = float(arguments.mistakes(model, X, y).mean())
            interval = INTERVALS[self.inequality]
            risk = float(guaranteed_risk(h, len(y), error, delta, interval=interval))
            premise = (
                f"the {len(y)} examples were drawn independently from the same population as the "
                "new ones, the candidates were fixed without looking at them, and no candidate's "
                "VC dimension exceeds its h"
            )
            if doubts := self._doubts(y):
                premise += f"; this is an estimate and not a proof, as {' and '.join(doubts)}"
            subject = "the error rate on new examples"
            certificate = Certificate(risk, error, len(y), delta, subject, premise)
            yield model, certificate, {"train_error": error, "h": float(h)}

    def _doubts(self, y: np.ndarray) -> list[str]:
        """Why the paper's inequality would be no proof."""
        doubts = {
            "h was measured": self.capacity == "measured",
            "h is a proxy": callable(self.capacity) and not self.capacity_is_proven,
            "the inequality is for two classes": len(pd.unique(y)) > 2,
        }
        return [doubt for doubt, applies in doubts.items() if applies]


def _take(X: Any, rows: np.ndarray, seen: np.ndarray, model: Any) -> Any:
    """Rows by position. Of a precomputed kernel, only the columns of the training rows."""
    if get_tags(model).input_tags.pairwise:
        return (X if issparse(X) else np.asarray(X))[rows][:, seen]
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.iloc[rows]
    if hasattr(X, "column_names"):  # an Arrow table, whose brackets take columns
        return X.take(rows)
    return X[rows] if hasattr(X, "shape") else [X[row] for row in rows]


def _measure(model: Any, X: Any, y: np.ndarray, seed: int) -> float:
    """The effective h, by `theory.measured_vc`. All candidates get the same samples and labels."""
    rng, pair = np.random.default_rng(seed), np.unique(y)[:2]
    largest = min(len(y) // 2, LARGEST_HALF)
    if largest < 10 or len(pair) < 2:
        raise ValueError("Measuring h takes at least 20 examples and two classes.")

    def learn(positions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        if labels.min() == labels.max():  # many classifiers refuse a single class
            return labels
        rows = positions[:, 0].astype(int)
        inputs = _take(X, rows, rows, model)
        return clone(model).fit(inputs, pair[labels]).predict(inputs) == pair[1]

    halves = np.geomspace(max(10, largest / 32), largest, HALF_SIZES).round().astype(int)
    measured = []
    for m in halves.repeat(REPEATS):
        try:
            measured.append((m, measure_gap(learn, rng.permutation(len(y))[: 2 * m, None], rng)))
        except ValueError:  # a small sample may not suit it, as 20 examples do not 25 neighbours
            if m == halves[-1]:
                raise
    halves, gaps = np.transpose(measured)
    # A model that fits every sample has an h too large to see, so it gets one that is vacuous.
    return float(len(y)) if gaps.min() >= 1 else fit_vc_dimension(halves, gaps)
