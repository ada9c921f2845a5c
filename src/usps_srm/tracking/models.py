"""Logged models: a fit's own files, with the code that rebuilds it. Nothing is pickled."""

import sys
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow.pyfunc
import numpy as np
from mlflow import MlflowClient
from mlflow.entities import LoggedModel, LoggedModelOutput, Metric
from mlflow.models import Model, ModelSignature
from mlflow.types import Schema, TensorSpec

from usps_srm.common.digests import digest
from usps_srm.common.errors import UserError
from usps_srm.runs.folder import Run
from usps_srm.tracking.entries import Entry
from usps_srm.tracking.experiment import NOTE, every

REQUIREMENTS = {"mlflow", "lazy-loader", "numpy", "pillow", "pydantic", "scikit-learn", "torch"}
SEED = "usps_srm.seed"
GIVEN_NOTE = "usps_srm.note_digest"  # tells whether a user has edited the description


class LoggedModels:
    def __init__(self, client: MlflowClient, experiment: str, results: Run) -> None:
        self.client, self.experiment, self.results = client, experiment, results
        self.by_run: dict[str | None, list[LoggedModel]] = defaultdict(list)
        for model in every(client.search_logged_models, experiment):
            if SEED in model.tags:
                self.by_run[model.source_run_id].append(model)

    def log(self, run_id: str, entry: Entry) -> None:
        """Or finish logging it, or put back its files if they have gone."""
        method, model = entry.tags["method"], next(iter(self.by_run[run_id]), None)
        if model and model.status == "READY":
            there = self.client.list_logged_model_artifacts(model.model_id)
            if "MLmodel" in {info.path for info in there}:
                return
        from usps_srm.tracking.packing import pack  # late, as it imports scikit-learn

        with TemporaryDirectory() as scratch:
            row, saved = Path(scratch, "row"), Path(scratch, "model")
            try:
                libraries = pack(self.results, method, row)
            except UserError as error:
                print(f"Warning: {method} has no logged model. {error}", file=sys.stderr)
                return
            tags = {SEED: "0", NOTE: entry.model, GIVEN_NOTE: digest(entry.model.encode())}
            model = model or self.client.create_logged_model(
                self.experiment, method, run_id, tags, entry.logged_params
            )
            self._save(Model(run_id=run_id, model_id=model.model_id), row, libraries, saved)
            self.client.log_model_artifacts(model.model_id, str(saved))
        metrics = [
            Metric(key, value, entry.ended_ms, 0, model_id=model.model_id)
            for key, value in entry.logged_metrics.items()
        ]
        self.client.log_batch(run_id, metrics, synchronous=True)
        outputs = self.client.get_run(run_id).outputs
        if not (outputs and outputs.model_outputs):
            self.client.log_outputs(run_id, [LoggedModelOutput(model.model_id, step=0)])
        self.client.finalize_logged_model(model.model_id, "READY")

    def retire(self, run_id: str) -> None:
        """Unless a user has tagged, described or registered it."""
        for model in self.by_run[run_id]:
            added = {key for key in model.tags if not key.startswith("usps_srm.")}
            if digest(model.tags.get(NOTE, "").encode()) == model.tags.get(GIVEN_NOTE):
                added.discard(NOTE)
            if not added:
                self.client.delete_logged_model(model.model_id)

    def _save(self, model: Model, row: Path, libraries: set[str], folder: Path) -> None:
        model.signature = _signature(self.results.data().source_side)
        mlflow.pyfunc.save_model(
            str(folder),
            mlflow_model=model,
            python_model=str(Path(__file__).with_name("digit_reader.py")),
            artifacts={"row": str(row)},
            # Stated, because MLflow infers them by loading the model in another process.
            pip_requirements=[
                f"{name}=={version(name).partition('+')[0]}"
                for name in sorted(REQUIREMENTS | libraries)
            ],
        )


def _signature(side: int) -> ModelSignature:
    pixels = TensorSpec(np.dtype(float), (-1, side * side))
    signature = ModelSignature(Schema([pixels]), Schema([TensorSpec(np.dtype(str), (-1,))]))
    # MLflow's one way to say that a model checks its own input. Else it would refuse pictures,
    # lists and every other dtype.
    signature._is_signature_from_type_hint = True
    return signature
