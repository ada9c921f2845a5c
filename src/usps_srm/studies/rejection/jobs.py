"""Each method's error against the share of test digits that it rejects."""

from pathlib import Path

import numpy as np
import pandas as pd

from usps_srm.common.storage import write_table
from usps_srm.protocol.scored import Scored
from usps_srm.runs.folder import Run

TARGET_PCT = 1.0
CURVE_POINTS = 200


def study_rejection(folder: Path, methods: list[str], curves: Path, needed: Path) -> None:
    tables = rejection_tables([Run(folder).scored(method) for method in methods])
    for path, table in zip((curves, needed), tables, strict=True):
        write_table(path, table, decimals=4)


def error_after_rejecting(wrong: np.ndarray, confidence: np.ndarray) -> np.ndarray:
    """(seeds, n) -> (n,): entry j is the error among the rest when the j least sure are refused.

    It is the mean over seeds. Equally sure digits are refused in random order, on average.
    """
    errors_left = []
    for own_wrong, own_confidence in zip(wrong, confidence, strict=True):
        _, group, counts = np.unique(own_confidence, return_inverse=True, return_counts=True)
        least_sure_first = np.repeat(np.bincount(group, own_wrong) / counts, counts)
        errors_left.append(least_sure_first[::-1].cumsum()[::-1])
    return np.mean(errors_left, axis=0) / np.arange(wrong.shape[1], 0, -1)


def rejection_tables(methods: list[Scored]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each method's curve, and the least rejection that meets the target, if any does."""
    curves, needed = [], []
    for scored in methods:
        error = 100 * error_after_rejecting(scored.wrong, scored.confidence)
        n = len(error)
        curve = pd.DataFrame(
            {"method": scored.method, "rejected_pct": 100 * np.arange(n) / n, "error_pct": error}
        )
        curves.append(curve.iloc[np.unique(np.arange(CURVE_POINTS) * n // CURVE_POINTS)])
        enough = curve["rejected_pct"][error.round(9) <= TARGET_PCT]
        needed.append(
            {"method": scored.method, "target_pct": TARGET_PCT, "rejected_pct": enough.min()}
        )
    return pd.concat(curves), pd.DataFrame(needed)
