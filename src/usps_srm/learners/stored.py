"""A logged model of format 1 calls this in place of its own copy, once we are imported."""

from pathlib import Path
from types import SimpleNamespace

from usps_srm.data.digits import as_rows
from usps_srm.runs.models import class_scores, from_files


def load_model(
    path: Path, seed: int, train: Path | None = None, base: Path | None = None
) -> SimpleNamespace:
    model = from_files(path, seed, train, base)
    return SimpleNamespace(scores=lambda images: class_scores(model, as_rows(images)))
