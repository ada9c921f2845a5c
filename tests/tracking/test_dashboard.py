"""MLflow's UI as a reviewer meets it, in Chromium."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pandas as pd
import pytest
from mlflow_stores import USPS_SRM, client_of, free_port

from usps_srm.common.errors import UserError
from usps_srm.tracking.dashboard import serve


@contextmanager
def dashboard(project):
    """Its link. It must print nothing else of note, and stop cleanly."""
    port = free_port()
    with subprocess.Popen(
        [*USPS_SRM, "dashboard", "--port", str(port)],
        cwd=project.folder,
        env=project.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            link = process.stdout.readline().removeprefix("tiny: ").strip()
            assert link.startswith(f"http://127.0.0.1:{port}/")
            yield link
        finally:
            process.terminate()
        assert len(process.stdout.readlines()) == 1
    assert process.returncode == 0
    socket.create_server(("127.0.0.1", port)).close()


def test_it_starts_during_a_run_and_its_link_ranks_the_methods(small, tmp_path, browser):
    project = small.copy(tmp_path / "why? #1 at 100%41" / "moved")
    project.rewrite_record("methods/backprop/result.json", paper_pct=5.1)  # as on USPS
    done = project.results.rename(tmp_path / "done")
    shutil.rmtree(project.folder / "results")
    (project.results / "logs").mkdir(parents=True)
    errors = pd.read_csv(done / "error_table.csv", index_col="method").error_pct
    page = browser.new_page(viewport={"width": 1900, "height": 1100})
    page.set_default_timeout(120_000)

    with dashboard(project) as link:
        address, experiment = re.match(r"(.*)/#/experiments/(\d+)", link).groups()
        client = client_of(project, address)
        assert not client.search_runs([experiment])
        shutil.copytree(done, project.results, dirs_exist_ok=True)
        project.execute([*USPS_SRM, "track"])

        page.goto(link)
        page.get_by_text(f"{len(errors) + 1} matching runs").wait_for()
        page.locator(".ag-row", has_text="5.1").first.wait_for()
        for column in ("paper_pct", "test_error_pct", "validation_error_pct"):
            page.locator(".ag-header-cell", has_text=column).first.wait_for()
        links = {m: page.get_by_role("link", name=m, exact=True) for m in errors.index}
        shown = sorted(links, key=lambda method: links[method].first.bounding_box()["y"])
        assert errors[shown].is_monotonic_increasing

        page.get_by_role("link", name="summary", exact=True).click()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("report.html", exact=True).click()
        page.frame_locator("iframe#html").get_by_text("trees").first.wait_for(state="attached")
    assert (project.folder / "results/mlflow.db").exists()
    assert {path.name for path in tmp_path.iterdir()} == {project.folder.parent.name, "done"}


def test_a_taken_port_is_a_plain_error(tmp_path, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)  # pytest keeps its own handlers
    (tmp_path / "tiny/logs").mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="--port"):
        serve(tmp_path, None, taken.getsockname()[1])
