"""Checks of what a user passes. Each gives the value ready for use, or raises `ValueError`."""

from collections.abc import Hashable, Iterable, Mapping, Set
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

Groups = Iterable[Hashable] | None


def chance(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ValueError(f"{name} must be a number strictly between 0 and 1, got {value!r}.")
    return float(value)


def count(name: str, value: Any, least: int) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of {least} or more, got {value!r}.")
    return int(value)


def class_labels(name: str, values: Any) -> np.ndarray:
    """(n,), by position: a pandas index is ignored, as scikit-learn ignores it."""
    if values is None:
        raise ValueError(f"Expected one label for each example, but {name} is None.")
    labels = column_or_1d(np.asarray(values))
    # In a list of texts, NumPy would turn a NaN into the class "nan".
    as_given = np.array(values, object) if isinstance(values, list | tuple) else labels
    if not len(labels) or pd.isna(as_given).any():
        raise ValueError(f"{name} must hold a label for each example, with none missing.")
    if labels.dtype.kind == "f" and not (np.isfinite(labels) & (labels == labels.round())).all():
        raise ValueError(f"{name} must hold class labels, not continuous values.")
    return labels


def mistakes(model: Any, X: Any, y: Any) -> np.ndarray:
    """(n,): whether the fitted `model` misclassifies each example."""
    if isinstance(model, type):
        raise ValueError(f"Expected a fitted classifier, but got the class {model.__name__}.")
    if not hasattr(model, "predict"):
        raise ValueError(f"Expected a fitted classifier, but {model!r} has no predict method.")
    labels = class_labels("y", y)
    predicted = class_labels("The model's output", model.predict(X))
    if len(predicted) != len(labels):
        raise ValueError(f"X has {len(predicted)} examples, but y has {len(labels)} labels.")
    if isinstance(labels[0], str) != isinstance(predicted[0], str):
        raise ValueError(
            f"y holds labels such as {labels.item(0)!r}, but the model predicts labels such as "
            f"{predicted.item(0)!r}. One is text and the other is not, so none would match."
        )
    return predicted != labels


def group_numbers(groups: Any, examples: int) -> np.ndarray:
    """(n,): each example's group, numbered from 0 in a fixed shuffle of the groups' names.

    Betting needs an order of groups that ignores their errors. The order of rows may not: a table
    can be sorted by anything. This one is also the same however the rows are arranged.
    """
    is_list = isinstance(groups, Iterable) and not isinstance(groups, str | bytes | Mapping | Set)
    if not is_list or getattr(groups, "ndim", 1) != 1:
        raise ValueError("groups must be a list or a column that names each example's group.")
    names = pd.Series(groups if isinstance(groups, np.ndarray | pd.Series) else list(groups))
    if len(names) != examples:
        raise ValueError(f"groups has {len(names)} entries for {examples} examples.")
    try:
        numbers, distinct = pd.factorize(names)
    except TypeError as error:
        raise ValueError(f"A group's name must be hashable: {error}.") from None
    if (numbers < 0).any():
        raise ValueError(f"groups has no name for the example at position {numbers.argmin()}.")
    keys = np.asarray(distinct)
    if keys.dtype == object:  # any hashable has a text, but not every one has an order
        keys = np.array([str(name) for name in keys])
    places = np.empty(len(keys), int)
    # RandomState's stream is frozen, so that a certificate does not change with NumPy's version.
    places[keys.argsort(kind="stable")] = np.random.RandomState(0).permutation(len(keys))
    return places[numbers]


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """One mean for each group that is present, in the order of their numbers."""
    sizes = np.bincount(groups)
    return np.bincount(groups, values)[sizes > 0] / sizes[sizes > 0]
