"""The `local` study's tables, from its fits' predictions and the test labels."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from usps_srm.common.storage import read_arrays, write_table
from usps_srm.data.digits import load_test_groups, load_test_labels
from usps_srm.protocol.statistics import CONFIDENCE, gain_columns


def score_local(unscored: Path, test_labels: Path, tradeoff: Path, criteria: Path) -> None:
    arrays, record = read_arrays(unscored)
    labels = load_test_labels(test_labels)[arrays["rows"]]
    write_table(tradeoff, _with_errors(record["sizes"], arrays["sizes"] != labels))

    wrong = arrays["criteria"] != labels
    by_criterion = _with_errors(record["criteria"], wrong)
    is_bound = (by_criterion["criterion"] == "bound").to_numpy()
    groups = None if (ids := load_test_groups(test_labels)) is None else ids[arrays["rows"]]
    # The finding quotes the best of the other criteria, so their intervals must hold together.
    confidence = 1 - (1 - CONFIDENCE) / (~is_bound).sum()
    gains = pd.DataFrame(
        gain_columns(wrong[is_bound], own[None], confidence=confidence, groups=groups)
        for own in wrong
    )
    write_table(criteria, by_criterion.join(gains[~is_bound & ~by_criterion["diverged"]]))


def _with_errors(rows: list[dict[str, Any]], wrong: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    errors = np.where(table.get("diverged", False), np.nan, 100 * wrong.mean(axis=1))
    return table.assign(test_n=wrong.shape[1], test_error_pct=errors)
