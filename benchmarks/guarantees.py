"""`usps_srm.guarantees` against MAPIE's Learn-then-Test, and its time on a million predictions.

python benchmarks/guarantees.py [FOLDER_WITH_THE_USPS_FILES]

Both libraries get the same model, calibration examples, target and delta. Only USPS's training
digits are used.
"""

import sys
import time
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from mapie.risk_control import BinaryRisk, MultiClassificationLTTController, abstention_rate
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from usps_srm import load_usps
from usps_srm.guarantees import RejectingClassifier, certify

DELTA, SPLITS, TARGETS = 0.05, 20, (0.01, 0.02, 0.05)
MILLION = 1_000_000


class Stored:
    """A model whose inputs are its own probabilities, so that no time goes to predicting."""

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return X

    def predict(self, X: np.ndarray) -> np.ndarray:
        return X.argmax(axis=1)


def our_threshold(probabilities: np.ndarray, y: np.ndarray, target: float) -> float:
    try:
        careful = RejectingClassifier(Stored(), max_error=target, delta=DELTA)
        return careful.fit(probabilities, y).threshold_
    except ValueError:
        return np.inf


def mapies_threshold(probabilities: np.ndarray, y: np.ndarray, target: float) -> float:
    """The lowest that it finds valid, with its default grid and Holm's correction."""
    error_if_accepted = BinaryRisk(
        risk_occurrence=lambda truth, predicted: truth != predicted,
        risk_condition=lambda truth, predicted: ~np.isnan(predicted),
        higher_is_better=False,
    )
    controller = MultiClassificationLTTController(
        Stored().predict_proba,
        [error_if_accepted],
        [target],
        confidence_level=1 - DELTA,
        best_predict_param_choice=abstention_rate,
    )
    with warnings.catch_warnings(action="ignore"):  # it warns when no threshold is valid
        controller.calibrate(probabilities, y)
    return min(controller.valid_predict_params, default=np.inf)


def compare(name: str, X: np.ndarray, y: np.ndarray) -> Iterator[dict[str, Any]]:
    """A third of the data trains. The rest is halved many times, to calibrate and to measure."""
    rng = np.random.default_rng(0)
    train, rest = np.split(rng.permutation(len(y)), [len(y) // 3])
    models = LogisticRegression(max_iter=500), RandomForestClassifier(random_state=0)
    for model in models:
        probabilities, labels = model.fit(X[train], y[train]).predict_proba(X[rest]), y[rest]
        scores, wrong = probabilities.max(axis=1), probabilities.argmax(axis=1) != labels
        halves = [np.array_split(rng.permutation(len(rest)), 2) for _ in range(SPLITS)]
        for target in TARGETS:
            row, accepted = {"data": name, "model": type(model).__name__, "target": target}, {}
            for who, choose in {"ours": our_threshold, "mapie": mapies_threshold}.items():
                kept = [
                    new[scores[new] >= choose(probabilities[known], labels[known], target)]
                    for known, new in halves
                ]
                accepted[who] = np.array([len(rows) for rows in kept])
                row[f"{who}_accepts_pct"] = 100 * accepted[who].mean() / len(halves[0][1])
                errors = sum(wrong[rows].sum() for rows in kept)
                row[f"{who}_errs_pct"] = 100 * errors / max(1, accepted[who].sum())
            yield row | {"splits_behind": np.sum(accepted["ours"] < accepted["mapie"])}


def time_a_million() -> None:
    rng = np.random.default_rng(0)
    chance = rng.beta(0.2, 0.2, MILLION)
    X, y = np.column_stack([1 - chance, chance]), (rng.random(MILLION) < chance).astype(int)
    for groups in (None, rng.integers(10_000, size=MILLION)):
        calls = {
            "certify": lambda *data: certify(Stored(), *data),
            "RejectingClassifier.fit": RejectingClassifier(Stored()).fit,
        }
        for name, call in calls.items():
            start = time.process_time()
            call(X, y, groups)
            grouping = "no groups" if groups is None else "10,000 groups"
            print(f"{name}, {grouping}: {time.process_time() - start:.2f} s of CPU")


def main(sources: list[str]) -> None:
    table = make_classification(
        12_000, n_informative=8, class_sep=1.5, flip_y=0.005, random_state=0
    )
    rows = [*compare("USPS", *load_usps(sources or None)[:2]), *compare("table", *table)]
    print(pd.DataFrame(rows).round(2).to_string(index=False))
    time_a_million()


if __name__ == "__main__":
    main(sys.argv[1:])
