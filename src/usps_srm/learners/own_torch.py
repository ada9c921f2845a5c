"""A user's torch module, named as `file.py:Class`."""

import importlib.util
import sys
from functools import partial
from pathlib import Path

import torch
from torch import nn

from usps_srm.data.digits import SIDE
from usps_srm.errors import UserError
from usps_srm.learners.base import Setting, Task
from usps_srm.learners.network_model import NetworkModel
from usps_srm.learners.single_network import cross_entropy, train_one
from usps_srm.learners.training import Recipe

LOOP_SETTINGS = ("learning_rate", "batch_size")


def build(source: str, setting: Setting, classes: int = 10) -> nn.Module:
    path, _, name = source.rpartition(":")
    arguments = {key: value for key, value in setting.items() if key not in LOOP_SETTINGS}
    try:
        network = getattr(_import_file(Path(path)), name)(classes, **arguments).eval()
        with torch.no_grad():
            shapes = {n: tuple(network(torch.zeros(n, 1, SIDE, SIDE)).shape) for n in (3, 1)}
    except Exception as error:  # the user's code may raise anything
        raise UserError(f"cannot build and run {source} with {arguments}: {error!r}") from error
    for n, shape in shapes.items():
        if shape != (n, classes):
            raise UserError(
                f"{source} must map ({n}, 1, 16, 16) to ({n}, {classes}), but gave {shape}."
            )
    return network


def fit(task: Task) -> list[NetworkModel]:
    recipe = Recipe(cross_entropy, batch_size=task.setting.get("batch_size", 32))
    new = partial(build, task.source, task.setting, len(task.digits.classes))
    return [NetworkModel(*train_one(new, task, trial, recipe)) for trial in task.trials]


def _import_file(path: Path) -> object:
    sys.path.append(str(path.parent.resolve()))  # it may import the files beside it
    spec = importlib.util.spec_from_file_location("usps_srm_own_method", path)
    assert spec and spec.loader  # the config admits only .py files
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
