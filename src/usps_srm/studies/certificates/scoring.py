"""The `certificates` study's tables, from what was certified and the test labels."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from usps_srm.common.storage import read_arrays, write_table
from usps_srm.data.digits import load_test_labels
from usps_srm.protocol.statistics import wilson_interval
from usps_srm.studies.certificates.jobs import tested

CERTIFICATES = [
    "kind", "machine", "split", "n", "delta", "empirical_pct", "complexity", "certificate_pct",
    "test_error_pct", "test_low_pct", "test_high_pct", "test_n", "standing", "paper_bound_pct",
    "candidates", "setting", "repeats", "commit",
]  # fmt: skip
STRUCTURES = [
    "split", "structure", "parameter", "element", "n", "delta", "candidates", "empirical_pct",
    "complexity", "certificate_pct", "validation_error_pct", "h", "guaranteed_risk_pct",
    "test_error_pct", "picked_by_certificate", "picked_by_validation", "picked_by_vc_bound",
    "commit",
]  # fmt: skip
LOCAL = [
    "split", "neighbours", "is_chosen", "delta", "candidates", "empirical_pct", "certificate_pct",
    "median_certificate_pct", "test_error_pct", "commit",
]  # fmt: skip
TWO_SAMPLE = ["split", "test", "n", "test_n", "statistic", "p_value", "commit"]
PICKS = {
    "picked_by_certificate": "certificate_pct",
    "picked_by_validation": "validation_error_pct",
    "picked_by_vc_bound": "guaranteed_risk_pct",
}


def scored(row: dict[str, Any], wrong: np.ndarray) -> dict[str, Any]:
    """`wrong` is (draws, test digits)."""
    row = row | {"test_n": wrong.shape[1]}
    if not len(wrong):
        return row
    low, high = (100 * end for end in wilson_interval(wrong.mean(), wrong.shape[1]))
    if low > row["certificate_pct"]:
        # Only where test digits are drawn like training digits does that speak against a bound.
        standing = "flagged" if row["split"] == "pooled" else "under the test interval"
    else:
        standing = "consistent"
    error = {"test_error_pct": 100 * wrong.mean(), "test_low_pct": low, "test_high_pct": high}
    return row | error | {"standing": standing}


def certificates_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Of the structures' elements it keeps the least certificate of those trained on the bound."""
    elements = rows[rows["structure"].notna()]
    trained = elements[elements["is_trained_on_bound"].astype(bool)]
    is_best = rows.index.isin(trained.groupby("split")["certificate_pct"].idxmin())
    is_alone = rows["machine"].notna() & rows["structure"].isna()
    return _columns(rows[is_best | is_alone], CERTIFICATES)


def structures_table(rows: pd.DataFrame) -> pd.DataFrame:
    """A tie goes to the smaller element."""
    elements = rows[rows["structure"].notna()]
    groups = elements.groupby(["split", "structure"])
    picks = {pick: elements.index.isin(groups[by].idxmin()) for pick, by in PICKS.items()}
    return _columns(elements.assign(**picks), STRUCTURES)


def local_table(rows: pd.DataFrame) -> pd.DataFrame:
    return _columns(rows[rows["kind"] == "local"], LOCAL)


def two_sample_table(rows: pd.DataFrame) -> pd.DataFrame:
    """The test on images, and Fisher's on one network's held-out and test errors."""
    held_out = rows[rows["machine"] == "backprop"]
    counts, rates = held_out[["n", "test_n"]], held_out[["empirical_pct", "test_error_pct"]]
    errors = np.round(counts.to_numpy() * rates.to_numpy() / 100)
    on_errors = held_out.assign(
        test="errors",
        statistic=held_out["test_error_pct"] - held_out["empirical_pct"],
        p_value=[fisher_exact(table).pvalue for table in np.stack([errors, counts - errors], 1)],
    )
    tests = pd.concat([rows[rows["kind"] == "two_sample"], on_errors])
    return _columns(tests.sort_values("split", kind="stable"), TWO_SAMPLE)


def _columns(rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    counts = {"n", "test_n", "candidates"}.intersection(names)
    return rows[names].astype(dict.fromkeys(counts, int))


def score_certificates(
    unscored: list[Path],
    test_labels: list[Path],
    splits: list[str],
    certificates: Path,
    structures: Path,
    local: Path,
    premise: Path,
) -> None:
    labels = dict(zip(splits, map(load_test_labels, test_labels), strict=True))
    rows = pd.DataFrame(
        scored(row, answers[str(i)] != truth[tested(len(truth))])
        for answers, record in map(read_arrays, unscored)
        for i, row in enumerate(record["rows"])
        for truth in [labels[row["split"]]]
    )
    write_table(certificates, certificates_table(rows), decimals=4)
    write_table(structures, structures_table(rows))
    write_table(local, local_table(rows), decimals=4)
    write_table(premise, two_sample_table(rows))
