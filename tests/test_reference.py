"""The committed results are those of the default config, and the README shows them."""

import shutil

import pandas as pd
import pytest
from projects import ROOT

from usps_srm.errors import UserError
from usps_srm.evaluation.table_text import to_markdown
from usps_srm.reference import README_TABLE, refresh
from usps_srm.runs.records import DataSummary

REFERENCE = ROOT / "results/reference"


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(REFERENCE, tmp_path / "results/usps")
    shutil.copytree(ROOT / "config", tmp_path / "config")
    (tmp_path / "README.md").write_text(README_TABLE.sub("old\n", (ROOT / "README.md").read_text()))
    return tmp_path


def test_the_readme_shows_the_reference_table():
    shown = README_TABLE.search((ROOT / "README.md").read_text())[0]
    assert shown == (REFERENCE / "error_table.md").read_text()
    data = DataSummary.model_construct(dataset="usps", train_count=7291, test_count=2007)
    assert shown == to_markdown(pd.read_csv(REFERENCE / "error_table.csv"), data)


def test_refreshing_takes_the_default_run_and_leaves_its_digits_behind(checkout):
    (checkout / "results/usps/report.html").write_text("pictures of digits")
    refresh(checkout)
    assert (checkout / "README.md").read_text() == (ROOT / "README.md").read_text()
    assert (checkout / "results/reference/figures/error_table.png").exists()
    assert not (checkout / "results/reference/report.html").exists()


def test_another_run_cannot_become_the_reference(checkout):
    config = checkout / "results/usps/config.yaml"
    config.write_text(config.read_text().replace("epochs: 30", "epochs: 3"))
    with pytest.raises(UserError, match="differs in epochs"):
        refresh(checkout)
