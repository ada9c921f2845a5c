"""Running a learner on some folds or seeds, and the record that is kept of it."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.data.digits import Digits
from usps_srm.learners.base import Model, Setting, Task, Trial
from usps_srm.learners.stored import import_learner, load_networks
from usps_srm.provenance import origin


@dataclass(frozen=True)
class Outcome:
    """Each dictionary is by fold or by seed."""

    models: dict[int, Model]
    scores: dict[int, np.ndarray]  # (settings, images, classes)
    record: dict[str, Any]


def run_trials(
    learner: dict[str, Any],
    settings: list[Setting],
    digits: Digits,
    trials: dict[int, Trial],
    images: dict[int, np.ndarray],
    base_files: list[Path],
) -> Outcome:
    """Fit one model a trial, which all `settings` share, and score that trial's `images`."""
    module = import_learner(learner["module"])
    device = _device_type(learner["device"])
    bases = {n: net for path in base_files for n, net in load_networks(path, device).items()}
    started = time.time()

    based = [replace(trial, base=bases.get(number)) for number, trial in trials.items()]
    task = Task(digits, based, settings[0], learner["epochs"], device, learner["source"])
    models: dict[int, Model] = dict(zip(trials, module.fit(task), strict=True))
    scores = {n: model.sweep(images[n], settings).astype(np.float32) for n, model in models.items()}

    record = {
        "learner": learner["module"],
        "settings": settings,
        "epochs": learner["epochs"],
        "device": device,
        **origin(),
        "started": started,
        "seconds": time.time() - started,
        "trials": [
            {"number": number, "curves": model.curves or {}, "diverged": model.diverged}
            for number, model in models.items()
        ],
    }
    return Outcome(models, scores, record)


def _device_type(name: str) -> str:
    if name == "cpu":  # spares the learners that need no torch its import
        return name
    from usps_srm.learners.devices import resolve_device

    return resolve_device(name).type
