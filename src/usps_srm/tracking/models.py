"""Logged models: a fit's own files, with the code that rebuilds it. Nothing is pickled."""

import shutil
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow.pyfunc
from mlflow import MlflowClient
from mlflow.entities import LoggedModel, LoggedModelOutput
from mlflow.models import Model

from usps_srm.pipeline_files import PACKAGE

REQUIREMENTS = ("mlflow", "lazy-loader", "numpy", "pillow", "pydantic", "scikit-learn", "torch")


class LoggedModels:
    def __init__(self, client: MlflowClient, experiment: str, folder: Path) -> None:
        self.client, self.experiment, self.folder = client, experiment, folder
        self.by_run: dict[str | None, list[LoggedModel]] = defaultdict(list)
        token = None
        while True:
            page = client.search_logged_models([experiment], page_token=token)
            for model in page:
                if model.tags.get("usps_srm.seed"):
                    self.by_run[model.source_run_id].append(model)
            if not (token := page.token):
                break

    def log(self, run_id: str, name: str, files: dict[str, str]) -> None:
        """Or finish logging it, or put back its files if they have gone."""
        model = next(iter(self.by_run[run_id]), None) or self.client.create_logged_model(
            self.experiment, name, run_id, tags={"usps_srm.seed": "0"}
        )
        if model.status == "READY":
            there = self.client.list_logged_model_artifacts(model.model_id)
            if "MLmodel" in {info.path for info in there}:
                return
        with TemporaryDirectory() as scratch:
            self._save(Path(scratch), Model(run_id=run_id, model_id=model.model_id), files)
            self.client.log_model_artifacts(model.model_id, f"{scratch}/model")
        outputs = self.client.get_run(run_id).outputs
        if not (outputs and outputs.model_outputs):
            self.client.log_outputs(run_id, [LoggedModelOutput(model.model_id, step=0)])
        self.client.finalize_logged_model(model.model_id, "READY")

    def retire(self, run_id: str) -> None:
        """Unless a user has tagged or described it."""
        for model in self.by_run[run_id]:
            if all(key.startswith("usps_srm.") for key in model.tags):
                self.client.delete_logged_model(model.model_id)

    def _save(self, scratch: Path, model: Model, files: dict[str, str]) -> None:
        # A local method's file has the same name as its network's.
        artifacts = {
            role: str(shutil.copy(self.folder / file, scratch / f"{role}{Path(file).suffix}"))
            for role, file in files.items()
        }
        mlflow.pyfunc.save_model(
            str(scratch / "model"),
            mlflow_model=model,
            python_model=str(Path(__file__).with_name("digit_reader.py")),
            artifacts=artifacts,
            code_paths=[str(PACKAGE)],  # usps-srm is on no package index
            # Stated, because MLflow infers them by loading the model in another process.
            pip_requirements=[f"{name}=={version(name).split('+')[0]}" for name in REQUIREMENTS],
        )
