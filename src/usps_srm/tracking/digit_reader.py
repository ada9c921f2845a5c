"""The code of a logged model. MLflow copies this file, and runs it when the model is loaded."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel, PythonModelContext

from usps_srm.data.pixels import to_images
from usps_srm.data.spreadsheet import as_text
from usps_srm.learners.stored import load_model
from usps_srm.storage import read_record


class DigitReader(PythonModel):
    """Raw pixels, (n, side*side) or (n, side, side) -> classes as predictions.csv has them."""

    def load_context(self, context: PythonModelContext) -> None:
        files = {role: Path(path) for role, path in context.artifacts.items()}
        summary = read_record(files["summary"])
        self.pixel_range = summary["pixel_range"]
        self.classes = np.array([as_text(name) for name in summary["classes"]])
        self.model = load_model(files["fit"], 0, files.get("train"), files.get("base"))

    def predict(self, context: Any, model_input: np.ndarray, params: Any = None) -> np.ndarray:
        pixels, (low, high) = np.asarray(model_input), sorted(self.pixel_range)
        images = to_images(pixels, self.pixel_range)
        if (abs(pixels - (low + high) / 2) > 0.51 * (high - low)).any():
            warnings.warn(f"Pixels outside {low:g} to {high:g} were clipped.", stacklevel=1)
        # Predictions were made from scores stored as float32, which settles near ties.
        return self.classes[self.model.scores(images).astype(np.float32).argmax(axis=1)]


set_model(DigitReader())
