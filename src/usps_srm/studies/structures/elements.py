"""Section 7 on digits: what is kept of a structure, and how an element is picked.

Each element is fitted once for each held-out fold, and its figures are the means over those
machines. The picks are made before any test label is read.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from usps_srm.common.errors import UserError
from usps_srm.common.storage import write_arrays
from usps_srm.data.digits import Digits
from usps_srm.data.spreadsheet import as_text
from usps_srm.theory.bounds import c0, guaranteed_risk
from usps_srm.theory.srm import Rule, choose_element

MOST_DIGITS = 10_000  # that a study fits on, which keeps its cost fixed on larger sets


@dataclass(frozen=True)
class Split:
    fit: Digits
    held_out: Digits
    test_images: np.ndarray


@dataclass(frozen=True)
class Machine:
    """One element, fitted on one split."""

    h: float
    n: int
    train_error: float  # nu
    validation_error: float
    test_predictions: np.ndarray  # (test digits,)


@dataclass(frozen=True)
class Structure:
    name: str
    parameter: str  # what the keys of `elements` measure
    h_kind: Literal["bound", "proxy"]
    h_method: str
    classes: Sequence[int]
    elements: dict[float, list[Machine]]  # S1, S2, ...: the smallest first
    rule: Rule = "minimum"


def make_splits(
    train: Digits, fold: np.ndarray, test_images: np.ndarray, classes: Sequence[int], most: int
) -> list[Split]:
    """The digits of these classes, split by each of the first `most` folds that can be held out."""
    rows = sample_rows(np.flatnonzero(np.isin(train.labels, classes)))
    parts = [(rows[fold[rows] != k], rows[fold[rows] == k]) for k in np.unique(fold[rows])]
    usable = [(fit, held_out) for fit, held_out in parts if len(set(train.labels[fit])) > 1]
    if not usable:
        raise UserError(
            "The structures study needs two classes to remain once a fold is held out. "
            "Add training digits, or take `structures` out of `studies`."
        )
    return [Split(train.take(fit), train.take(out), test_images) for fit, out in usable[:most]]


def sample_rows(rows: np.ndarray, most: int = MOST_DIGITS) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def tabulate(structure: Structure, class_names: Sequence[str]) -> pd.DataFrame:
    """All of the structure's rows in `structures.csv` but their test error."""
    h, n, nu, validation_error = np.transpose(
        [
            np.mean([(m.h, m.n, m.train_error, m.validation_error) for m in machines], axis=0)
            for machines in structure.elements.values()
        ]
    )
    risk = guaranteed_risk(h, n, nu)
    position = np.arange(len(risk))
    is_subset = len(structure.classes) < len(class_names)
    task = " vs ".join(class_names[c] for c in structure.classes) if is_subset else "all classes"
    return pd.DataFrame(
        {
            "structure": structure.name,
            "task": as_text(task),
            "classes": len(structure.classes),
            "parameter": structure.parameter,
            "element": list(structure.elements),
            "n": n.round().astype(int),
            "h": h,
            "h_kind": structure.h_kind,
            "h_method": structure.h_method,
            "c0": c0(h, n),
            "train_error_pct": 100 * nu,
            "guaranteed_risk_pct": 100 * risk,
            "guaranteed_risk_c1_pct": 100 * guaranteed_risk(h, n, nu, interval="c1"),
            "vacuous": risk >= 1 - 1 / len(structure.classes),  # guessing does as well
            "validation_error_pct": 100 * validation_error,
            "bound_rule": structure.rule,
            "picked_by_bound": position == choose_element(risk, structure.rule),
            "picked_by_validation": position == validation_error.argmin(),
        }
    )


def save_unscored(path: Path, structures: Sequence[Structure], class_names: Sequence[str]) -> None:
    predictions = {
        s.name: np.array([[m.test_predictions for m in fits] for fits in s.elements.values()])
        for s in structures
    }  # each (elements, splits, test digits)
    record = {
        s.name: {"classes": list(s.classes), "table": tabulate(s, class_names).to_dict("list")}
        for s in structures
    }
    write_arrays(path, predictions, record)
