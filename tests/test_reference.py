"""The committed results are those of the shipped configs and today's code, as the README shows."""

import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from projects import ROOT

from usps_srm import estimators, load_usps
from usps_srm.cli.reference import HEADLINES, refresh, with_results
from usps_srm.common.errors import UserError
from usps_srm.protocol.records import DataSummary
from usps_srm.protocol.table_text import to_markdown
from usps_srm.reporting.results import read_table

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
    for folder in (REFERENCE, REFERENCE / "full"):
        table = to_markdown(read_table(folder / "error_table.csv"), data)
        assert table == (folder / "error_table.md").read_text()


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_refreshing_takes_the_run_and_leaves_its_digits_and_the_other_behind(checkout):
    reference = checkout / "results/reference"
    shutil.copytree(REFERENCE, reference)
    (reference / "figures/dropped.png").touch()
    (checkout / "results/usps/report.html").write_text("pictures of digits")
    refresh(checkout)
    assert (checkout / "README.md").read_text() == README
    assert contents(reference) == contents(REFERENCE)


def test_one_study_of_the_full_run_is_refreshed_by_itself(checkout):
    reference, run = checkout / "results/reference", checkout / "results/full"
    shutil.copytree(REFERENCE, reference)
    config = yaml.safe_load((run / "config.yaml").read_text())
    changes = {"methods": [], "studies": ["certificates"], "study_size": "large"}
    (run / "config.yaml").write_text(yaml.safe_dump(config | changes))
    (run / "findings.md").write_text("## Guarantees\n\n- New.\n")
    for name in ("error_table.csv", "studies/gains.csv", "studies/certificates.csv"):
        (run / name).write_text("new")
    refresh(checkout, is_full=True)
    before, after = contents(REFERENCE), contents(reference)
    assert {path.name for path in before if after[path] != before[path]} == {
        "certificates.csv",
        "findings.md",
    }
    findings = (reference / "full/findings.md").read_text()
    assert "What best explains" in findings
    assert findings.endswith("## Guarantees\n\n- New.\n")
    (run / "studies/two_sample.csv").unlink()
    with pytest.raises(UserError, match=r"lacks .*two_sample\.csv"):
        refresh(checkout, is_full=True)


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
