"""Users' own digits and methods, through the real workflow."""

import numpy as np
import pandas as pd
import pytest
from projects import ROOT, TABLE, Project

pytestmark = pytest.mark.slow


def test_the_manual_shows_the_examples_as_they_are():
    manual = (ROOT / "docs/own-methods.md").read_text()
    for name in ("own_methods.yaml", "small_mlp.py", "penalties.py"):
        assert (ROOT / "examples" / name).read_text() in manual


def test_a_small_two_class_spreadsheet_with_awkward_names_and_no_test_file(tmp_path):
    name = "my {digits} $(touch hacked).csv"
    project = Project.create(tmp_path, train=name, test=None, methods=["local_srm", "knn"])
    project.configure(grids={"knn": {"neighbours": [500, 400]}, "local_srm": {"neighbours": 200}})
    x, y = np.load(tmp_path / "train.npz").values()
    sheet = pd.DataFrame(x[y < 2].reshape(-1, 64)).add_prefix("p")
    sheet["Label"] = np.array(["=1+1", "<b>é"])[y[y < 2]]
    sheet[:30].to_csv(tmp_path / name, sep=";", decimal=",", encoding="utf-8-sig")

    project.run(TABLE)
    table = pd.read_csv(project.folder / TABLE).set_index("method")
    assert table["setting"]["knn"] == "neighbours=12"  # half of the 24 that are not test digits
    assert table["setting"]["local_srm"].startswith("neighbours=12,")
    assert table["error_pct"]["local_srm"] == 0
    assert set(pd.read_csv(project.results / "predictions.csv")["label"]) == {"'=1+1", "<b>é"}
    assert not (tmp_path / "hacked").exists()


def test_the_bundled_digits_need_no_source_and_get_no_paper_figures(tmp_path):
    project = Project.create(tmp_path, dataset="digits", train=None, test=None, epochs=1)
    run = project.run(TABLE)
    assert "fetch_usps" not in run.jobs
    assert "Paper" not in (project.results / "error_table.md").read_text()
    assert pd.read_csv(project.folder / TABLE)["test_count"].tolist() == [360]
