"""Fitted models in result files, and back."""

import importlib
from pathlib import Path
from types import ModuleType

import numpy as np

from usps_srm.data.digits import Digits
from usps_srm.learners.base import FeatureModel, Model, State, Task, Trial
from usps_srm.storage import read_arrays


def import_learner(name: str) -> ModuleType:
    return importlib.import_module(f"usps_srm.learners.{name}")


def pack_states(models: dict[int, Model]) -> State:
    """`models` are by fold or by seed."""
    return {
        f"state/{number}/{name}": value
        for number, model in models.items()
        for name, value in model.state().items()
    }


def load_networks(path: Path, device: str = "cpu") -> dict[int, FeatureModel]:
    """The networks in the output of a `validate` job, by fold, or of a `fit` job, by seed."""
    arrays, record = read_arrays(path)
    restore = import_learner(record["learner"]).restore
    networks = {}
    for trial in record["trials"]:
        prefix = f"state/{trial['number']}/"
        state = {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
        networks[trial["number"]] = restore(state, record["settings"][0], device)
    return networks


def load_model(path: Path, seed: int, train: Path | None = None, base: Path | None = None) -> Model:
    """One seed of a `fit` job. A local method also needs its training digits and its network."""
    if train is None or base is None:
        return load_networks(path)[seed]
    _, record = read_arrays(path)
    digits = Digits.load(train)
    trial = Trial(np.arange(len(digits)), seed, base=load_networks(base)[seed])
    return import_learner(record["learner"]).fit(Task(digits, [trial], record["settings"][0]))[0]
