"""The committed results are those of the shipped configs and today's code, as the README shows."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from projects import ROOT

from usps_srm import estimators, load_usps
from usps_srm.errors import UserError
from usps_srm.evaluation.table_text import to_markdown
from usps_srm.reference import HEADLINES, refresh, with_results
from usps_srm.reporting.results import read_table
from usps_srm.runs.records import DataSummary

REFERENCE = ROOT / "results/reference"
README = (ROOT / "README.md").read_text()


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(REFERENCE, tmp_path / "results/usps", ignore=shutil.ignore_patterns("full"))
    shutil.copytree(REFERENCE / "full", tmp_path / "results/full")
    shutil.copytree(ROOT / "config", tmp_path / "config")
    (tmp_path / "README.md").write_text(README.replace("-->\n- ", "-->\n- An old finding.\n- "))
    return tmp_path


def test_the_readme_shows_the_references_table_and_findings():
    assert with_results(README, REFERENCE) == README
    assert all(words in README for headlines in HEADLINES.values() for words in headlines)
    data = DataSummary.model_construct(dataset="usps", train_count=7291, test_count=2007)
    assert to_markdown(read_table(REFERENCE / "error_table.csv"), data) in README


def test_refreshing_takes_each_run_and_leaves_its_digits_and_the_other_behind(checkout):
    reference = checkout / "results/reference"
    shutil.copytree(REFERENCE, reference)
    (reference / "figures/dropped.png").touch()
    (reference / "full/figures/dropped.png").touch()
    (checkout / "results/usps/report.html").write_text("pictures of digits")
    refresh(checkout)
    assert (checkout / "README.md").read_text() == README
    assert [path.parent for path in reference.rglob("dropped.png")] == [reference / "full/figures"]
    refresh(checkout, is_full=True)
    listings = [{p.relative_to(at) for p in at.rglob("*")} for at in (reference, REFERENCE)]
    assert listings[0] == listings[1]


def test_another_run_cannot_become_the_reference(checkout):
    config = checkout / "results/usps/config.yaml"
    config.write_text(config.read_text().replace("epochs: 30", "epochs: 3"))
    with pytest.raises(UserError, match="differs in epochs"):
        refresh(checkout)


@pytest.mark.slow
def test_todays_code_makes_the_references_errors(usps_folder):
    """Exactly, where nothing is random. tests/estimators/test_usps.py has the network's."""
    X, y, X_test, y_test = load_usps(usps_folder)
    table = pd.read_csv(REFERENCE / "error_table.csv", index_col="method")

    def fitted(name, method):
        setting = yaml.safe_load("{" + table["setting"][method].replace("=", ": ") + "}")
        return getattr(estimators, f"{name}Classifier")(**setting).fit(X, y)

    exact = {"knn": "Knn", "nadaraya_watson": "NadarayaWatson", "max_margin": "MaxMargin"}
    for method, name in exact.items():
        assert np.sum(fitted(name, method).predict(X_test) != y_test) == table["errors"][method]
