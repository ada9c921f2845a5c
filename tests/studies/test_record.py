from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from usps_srm.protocol.records import DataSummary, Result
from usps_srm.protocol.scored import Scored
from usps_srm.reporting.results import Results, read_table
from usps_srm.studies import record
from usps_srm.studies.record.figure import plot
from usps_srm.studies.record.findings import context, findings
from usps_srm.studies.record.jobs import shared_errors, study_record


def scored(method, *seeds):
    """Each seed's answers as text. The label is always 0."""
    predicted = np.array([list(map(int, seed)) for seed in seeds])
    labels = np.zeros(predicted.shape[1], int)
    return Scored(Result.model_construct(method=method), list("xyz"), labels, predicted, None)


def test_errors_are_counted_by_the_members_that_share_them():
    a, b = scored("a", "211000", "210000"), scored("b", "200100", "200100")
    found = shared_errors(scored("committee", "210000", "200001"), [a, b])
    assert found["overlaps"] == [
        ("no member", 0, 2.5, 0.5),
        ("a", 1, 1.5, 0.5),
        ("b", 1, 1, 0),
        ("a + b", 2, 1, 1),
    ]
    assert found["missed"] == [(0, 2)]
    assert [row["gain_pct"] for row in found["gains"]] == pytest.approx([100 / 12, 0])


@pytest.fixture
def no_committee(tmp_path):
    files = {name: tmp_path / f"record_{name}.csv" for name in record.TABLES}
    study_record(tmp_path, "committee", [], **files)
    table = pd.DataFrame(
        {"family": ["theory", "modern"], "error_pct": [5.6, 2.4]}, index=["knn", "deformation"]
    ).assign(ci_low_pct=1, ci_high_pct=7)
    studies = {file.stem: read_table(file) for file in files.values()}
    return Results(None, table, {}, DataSummary.model_construct(dataset="usps"), [], studies)


def test_usps_rows_stand_beside_the_published_figures_even_with_no_committee(no_committee):
    [axes] = plot(no_committee).axes
    lines = {line.get_label(): list(line.get_xdata()) for line in axes.lines}
    assert lines["published"] == [3.0, 2.3, 2.2, 2.0]
    assert (lines["ours, mean over seeds"], lines["people, 2.5%"][0]) == ([2.4], 2.5)
    assert findings(no_committee) == []


def test_other_digits_with_no_committee_have_nothing_to_show(no_committee):
    results = replace(no_committee, data=DataSummary.model_construct(dataset="mine"))
    assert plot(results).axes == []
    assert context(results) == {"missed": None, "has_contenders": False}
