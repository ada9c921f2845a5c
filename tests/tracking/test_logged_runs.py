"""What a finished workflow leaves in MLflow."""

import numpy as np
import pandas as pd
import pytest
from mlflow_stores import client_of, experiment_id, runs_by_name

from usps_srm.storage import read_record


def test_every_candidate_and_seed_is_a_run_under_its_method(finished):
    client = client_of(finished)
    runs = runs_by_name(client)
    expected = {"summary"}
    for row in pd.read_csv(finished.results / "error_table.csv").itertuples():
        result = read_record(finished.results / "methods" / row.method / "result.json")
        parent = runs[row.method]
        assert parent.data.metrics["test_error_pct"] == pytest.approx(row.error_pct, abs=1e-4)
        assert parent.data.params["setting"] == row.setting
        children = {f"{row.method}: {c['label']}": c for c in result["candidates"]}
        children |= {f"{row.method}: seed {s['seed']}": s for s in result["seeds"]}
        expected |= {row.method, *children}
        for name, fit in children.items():
            data = runs[name].data
            assert data.tags["mlflow.parentRunId"] == parent.info.run_id
            assert data.tags["commit"] == fit["commit"]
            assert data.tags["data_checksum"] == result["data_checksum"]
            assert data.params["device"] == fit["device"]
            assert data.metrics["seconds"] == pytest.approx(fit["seconds"], abs=1e-4)
            assert (
                data.metrics["test_errors" if "seed" in fit else "validation_errors"]
                == (fit["errors"])
            )
            assert ("test_errors" in data.metrics) == ("seed" in fit)
            if fit.get("status") == "ok":
                assert data.tags["standing"].startswith("chosen") == fit["chosen"]
            for key, curve in fit["curves"].items():
                history = client.get_metric_history(runs[name].info.run_id, key)
                assert {point.step: point.value for point in history} == dict(enumerate(curve, 1))
    assert set(runs) == expected
    assert "held_out_error_pct" in runs["backprop"].data.metrics


def test_the_summary_holds_the_table_plots_and_report(finished, tmp_path):
    client = client_of(finished)
    client.download_artifacts(runs_by_name(client)["summary"].info.run_id, "", str(tmp_path))
    figures = [f"figures/{path.name}" for path in finished.results.glob("figures/*.png")]
    assert figures
    for file in ("error_table.csv", "error_table.md", "report.html", "config.yaml", *figures):
        assert (tmp_path / file).read_bytes() == (finished.results / file).read_bytes()


def test_the_papers_models_give_seed_0_of_the_predictions(finished, monkeypatch):
    import mlflow

    client = client_of(finished)
    logged = client.search_logged_models([experiment_id(client)])
    assert sorted(m.name for m in logged) == [
        "backprop",
        "double_backprop",
        "local_srm",
        "smoothing",
    ]
    assert not list((finished.folder / "results/mlartifacts").rglob("*.pkl"))
    pixels = np.load(finished.folder / "test.npz")["x"]
    predictions = pd.read_csv(finished.results / "predictions.csv", dtype=str)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", client.tracking_uri)
    for entry in logged:
        model = mlflow.pyfunc.load_model(entry.model_uri)
        rows = predictions[(predictions.method == entry.name) & (predictions.seed == "0")]
        for form in (pixels, pd.DataFrame(pixels.reshape(len(pixels), -1).astype(int))):
            assert list(model.predict(form)) == list(rows.predicted)
    with pytest.warns(UserWarning, match="outside 0 to 16"):
        model.predict(16 * pixels)
