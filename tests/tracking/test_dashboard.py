"""MLflow's UI as a reviewer meets it, in Chromium."""

import shutil
import socket
import subprocess

import pandas as pd
import pytest
from mlflow_stores import USPS_SRM, free_port

from usps_srm.errors import UserError
from usps_srm.tracking.dashboard import serve


def test_the_link_shows_the_methods_by_error_after_the_store_was_deleted(
    finished, tmp_path, browser
):
    project = finished.copy(tmp_path / "moved")
    (project.folder / "results/mlflow.db").unlink()
    shutil.rmtree(project.folder / "results/mlartifacts")
    project.rewrite_record("methods/backprop/result.json", paper_pct=5.1)  # as on USPS
    errors = pd.read_csv(project.results / "error_table.csv", index_col="method").error_pct
    port = free_port()
    with subprocess.Popen(
        [*USPS_SRM, "dashboard", "--port", str(port)],
        cwd=project.folder,
        env=project.environment,
        stdout=subprocess.PIPE,
        text=True,
    ) as dashboard:
        try:
            link = dashboard.stdout.readline().removeprefix("tiny: ").strip()
            assert link.startswith(f"http://127.0.0.1:{port}/")
            page = browser.new_page(viewport={"width": 1900, "height": 1100})
            page.set_default_timeout(120_000)
            page.goto(link)
            page.get_by_text(f"{len(errors) + 1} matching runs").wait_for()
            page.locator(".ag-row", has_text="5.1").first.wait_for()
            page.locator(".ag-header-cell", has_text="paper_pct").first.wait_for()
            links = {m: page.get_by_role("link", name=m, exact=True) for m in errors.index}
            shown = sorted(links, key=lambda method: links[method].first.bounding_box()["y"])
            assert errors[shown].is_monotonic_increasing

            page.get_by_role("link", name="summary", exact=True).click()
            page.get_by_role("tab", name="Artifacts").click()
            page.get_by_text("report.html", exact=True).click()
            report = page.frame_locator("iframe#html")
            report.get_by_text("local_srm").first.wait_for(state="attached")
        finally:
            dashboard.terminate()
    assert dashboard.returncode == 0
    socket.create_server(("127.0.0.1", port)).close()


def test_a_taken_port_is_a_plain_error(tmp_path, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)  # pytest keeps its own handlers
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="--port"):
        serve(tmp_path, None, taken.getsockname()[1])
