"""The code of a logged model. MLflow copies this file, and runs it when the model is loaded.

A later release may be imported by then, so every release must keep the one name used here.
"""

import atexit
import shutil
import sys
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
from mlflow.models import set_model
from mlflow.pyfunc import PythonModel, PythonModelContext


class DigitReader(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        row = Path(context.artifacts["row"])
        if "usps_srm" not in sys.modules:
            source = mkdtemp()
            atexit.register(shutil.rmtree, source, ignore_errors=True)
            shutil.unpack_archive(row / "usps_srm.zip", source)
            sys.path.insert(0, source)
        from usps_srm.runs.logged import load_reader

        self.read = load_reader(row)

    def predict(self, context: Any, model_input: np.ndarray, params: Any = None) -> np.ndarray:
        return self.read(np.asarray(model_input))


set_model(DigitReader())
