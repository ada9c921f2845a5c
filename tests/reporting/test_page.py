"""The page and the figures of real runs."""

import re

import numpy as np
import pandas as pd
import pytest
from projects import Project
from sklearn.datasets import load_digits

from usps_srm.planning import registry

FIGURES = {
    *("error_table", "learning_curves", "confusion"),
    *("convergence", "capacity", "structures", "local_tradeoff", "rejection", "record"),
    "certificates",
}
ODD_LABELS = ["<b id=odd>x</b>", r"$\oops{$", "=1+1", "R&D", "a long label " * 20]


def sections(page):
    return page.eval_on_selector_all("section", "all => all.map(s => s.id)")


@pytest.fixture
def page(finished, open_page):
    return open_page(finished.results / "report.html")


def test_every_figure_is_small_and_on_the_page(finished, page):
    files = list((finished.results / "figures").iterdir())
    assert {file.stem for file in files} == FIGURES
    assert max(file.stat().st_size for file in files) < 150_000
    assert page.locator("img.figure").count() == len(FIGURES)
    assert not re.search(r"\b(nan|None|inf)\b", page.inner_text("main"))


def test_the_page_gives_the_tables_figures_with_the_modern_rows_apart(finished, page):
    table = pd.read_csv(finished.results / "error_table.csv", index_col="method")
    rows = {row.split()[0]: row for row in page.locator("#table tbody tr").all_inner_texts()}
    modern = ["modern_cnn", "modern_local", "tangent_distance", "deformation", "committee"]
    assert list(rows)[-6:] == ["Beyond", *modern]
    for method, error in table["error_pct"].items():
        assert f"{error:.2f} ±" in rows[method]
    answer = page.locator("#findings tr", has_text="on modern features").inner_text()
    assert f"{table['base_gain_pct']['modern_local']:+.2f} points" in answer


def test_the_digits_shown_are_those_that_local_learning_changes(finished, page):
    predictions = pd.read_csv(finished.results / "predictions.csv").query("seed == 0")
    wrong = predictions.query("label != predicted").groupby("method")["index"].agg(set)
    before, after = (wrong.get(method, set()) for method in ("backprop", "local_srm"))
    assert before - after
    for i, rows in enumerate((before - after, after - before)):
        shown = page.locator(".gallery").nth(i).locator("img").all()
        expected = [f"test row {row}" for row in sorted(rows)[:26]]
        assert [image.get_attribute("alt") for image in shown] == expected


def test_other_data_shows_none_of_the_papers_figures(page):
    text = page.inner_text("body")
    assert not re.search("9709|section 12|Drucker|people|(than|with) the paper", text)
    assert "after the fact" in text
    assert "vacuous" in page.inner_text("#findings")


def test_editing_a_plot_or_dropping_a_study_trains_nothing(finished, tmp_path, open_page):
    project = finished.copy(tmp_path)
    plot = project.folder / "src/usps_srm/reporting/method_figures.py"
    plot.write_text(plot.read_text().replace("lower is better", "less is more"))
    project.configure(studies=[])
    run = project.run("results/tiny/report.html")
    assert set(run.jobs) == {"describe_run", "plot_methods", "write_report"}
    page = open_page(project.results / "report.html")
    assert page.locator("img.figure").count() == 3
    assert not {"local", "structures", "convergence", "capacity", "rejection"} & {*sections(page)}


def test_snakemakes_own_report_has_every_figure_with_its_caption(finished, tmp_path):
    project = finished.copy(tmp_path)
    run = project.run("--report", "workflow.html")
    assert "downloading" not in run.output
    text = (project.folder / "workflow.html").read_text(encoding="utf-8")
    captions = [registry.study(name).caption for name in registry.ids_in("studies")]
    for name in ["error_table", "learning_curves", "confusion", "report"]:
        captions.append((project.folder / f"workflow/report/{name}.rst").read_text())
    for caption in captions:
        assert max(re.findall(r"[A-Za-z ]+", caption), key=len) in text


def test_own_classes_and_an_own_method_with_one_seed(tmp_path, open_page):
    own = {"NA": {"sklearn": "sklearn.naive_bayes.GaussianNB"}}
    project = Project.create(tmp_path, methods=[], own_methods=own, seeds=1, studies=["rejection"])
    images = load_digits().images
    names = np.array([*ODD_LABELS, *(f"class {i}" for i in range(35))])
    np.savez(tmp_path / "train.npz", x=images[:200], y=names[np.arange(200) % 40])
    np.savez(tmp_path / "test.npz", x=images[199:230], y=names[np.arange(31) % 5])
    project.run("results/tiny/report.html")

    page = open_page(project.results / "report.html")
    assert sections(page) == ["table", "rejection", "confusion", "candidates", "provenance"]
    assert page.locator("#odd").count() == 0
    for label in ODD_LABELS:
        assert label.strip() in page.inner_text("#provenance")
    assert re.search(r"Your methods\s+NA\s", page.inner_text("#table"))
    assert "one seed" in page.inner_text("#table")
    assert "also occur in training" in page.inner_text("aside")
