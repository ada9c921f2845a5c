"""A logged model of format 1 calls this in place of its own copy, once we are imported."""

from pathlib import Path
from types import SimpleNamespace

from usps_srm.data.digits import as_rows
from usps_srm.protocol.fits import Fits
from usps_srm.runs.models import Part, class_scores, rebuild


def load_model(
    path: Path, seed: int, train: Path | None = None, base: Path | None = None
) -> SimpleNamespace:
    bases = {"network": Part(Fits.load(base), seed)} if base else {}
    model = rebuild(Part(Fits.load(path), seed, bases=bases), train)
    return SimpleNamespace(scores=lambda images: class_scores(model, as_rows(images)))
