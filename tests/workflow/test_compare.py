"""`train_size`, `split` and `usps-srm compare`."""

import pandas as pd
import pytest
from mlflow_stores import USPS_SRM

from usps_srm.cli.comparison import Side, compare
from usps_srm.common.errors import UserError
from usps_srm.runs.folder import Run


def test_two_rows_of_a_run_have_the_tables_gain(tabulated):
    shown = tabulated.execute(
        [*USPS_SRM, "compare", "tiny:backprop", "results/tiny:local_srm"]
    ).output
    row = pd.read_csv(tabulated.results / "error_table.csv", index_col="method").loc["local_srm"]
    assert f"{row.gain_pct:+.2f} ({row.gain_low_pct:+.2f} to {row.gain_high_pct:+.2f})" in shown
    assert "grid of neighbours" in shown
    assert "epochs" not in shown


def test_fewer_digits_and_seeds_compare_and_a_pooled_split_does_not(project):
    for name, changes in (("few", {"train_size": 30, "seeds": 3}), ("pooled", {"split": "pooled"})):
        project.configure(**{"name": name, "methods": ["backprop"], "train_size": None} | changes)
        project.run_here()
    results = project.folder / "results"
    tiny, few, pooled = (Side.parse(name, results) for name in ("tiny", "few", "pooled"))
    assert Run(results / "few").data().train_class_counts == [3] * 10

    lines = [line.split() for line in compare(tiny, few).splitlines()]
    assert ["train_size", "None", "30"] in lines
    assert ["seeds", "2", "3"] in lines
    assert [line[-1] for line in lines if line[:1] == ["backprop:"]] == ["loss"]
    with pytest.raises(UserError, match="tested on different digits"):
        compare(tiny, pooled)
    with pytest.raises(UserError, match="no row 'smoothing'"):
        compare(Side.parse("tiny:smoothing", results), few)
