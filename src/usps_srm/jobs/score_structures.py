"""Add test errors to the structures, whose elements have been picked already."""

from pathlib import Path

import numpy as np
import pandas as pd

from usps_srm.data.digits import load_test_labels
from usps_srm.evaluation.statistics import gain_columns
from usps_srm.storage import read_arrays, write_text

ORDER = (
    *("architecture", "weight_decay", "smoothing"),  # the paper's
    *("margin", "linear_weight_decay", "linear_smoothing"),  # on two classes
)
GAINS = ["gain_pct", "gain_low_pct", "gain_high_pct", "gain_verdict"]


def run(unscored: list[Path], test_labels: Path, output: Path) -> None:
    write_text(output, score(unscored, load_test_labels(test_labels)).to_csv(index=False))


def score(unscored: list[Path], test_labels: np.ndarray) -> pd.DataFrame:
    """On the test digits of each structure's classes, if there are any."""
    tables = {}
    for predictions, record in map(read_arrays, unscored):
        for name, saved in record.items():
            rows = np.isin(test_labels, saved["classes"])
            table = pd.DataFrame(saved["table"]).assign(test_n=rows.sum())
            table[["test_error_pct", *GAINS]] = np.nan
            if rows.any():
                wrong = predictions[name][..., rows] != test_labels[rows]  # (elements, splits, n)
                (validated,) = wrong[table["picked_by_validation"]]
                table["test_error_pct"] = 100 * wrong.mean(axis=(1, 2))
                table[GAINS] = pd.DataFrame([gain_columns(validated, own) for own in wrong])
            tables[name] = table
    return pd.concat([tables[name] for name in sorted(tables, key=ORDER.index)], ignore_index=True)
