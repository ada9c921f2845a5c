"""The code of a logged model. MLflow copies this file, and runs it when the model is loaded.

A later release may be imported by then, so every release must keep the one name used here.
"""

from pathlib import Path
from typing import Any

import numpy as np
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel, PythonModelContext

from usps_srm.runs.logged import load_reader


class DigitReader(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        self.read = load_reader(Path(context.artifacts["row"]))

    def predict(self, context: Any, model_input: np.ndarray, params: Any = None) -> np.ndarray:
        return self.read(np.asarray(model_input))


set_model(DigitReader())
