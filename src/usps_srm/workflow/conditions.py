"""A condition of the `gains` study is the run's config with some keys overridden."""

from collections.abc import Mapping
from typing import Any

from usps_srm.common.errors import UserError

KEYS = ("train_size", "split", "epochs", "folds", "seeds", "methods", "grids", "continues")


def overridden(values: Mapping[str, Any], overrides: dict[str, Any], number: int) -> dict[str, Any]:
    if refused := [key for key in overrides if key not in KEYS]:
        raise UserError(
            f"condition {number} cannot set {refused[0]}. It may set {', '.join(KEYS)}."
        )
    return _merged(values, overrides)


def _merged(values: Any, overrides: Any) -> Any:
    """As a config file merges with the defaults: mappings do, and lists replace."""
    if not (isinstance(values, Mapping) and isinstance(overrides, Mapping)):
        return overrides
    return {**values, **{key: _merged(values.get(key), new) for key, new in overrides.items()}}


def changes(overrides: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, Any]:
    """What `config` holds at each place that `overrides` names, by keys such as knn.neighbours."""
    found: dict[str, Any] = {}
    for key, given in overrides.items():
        if isinstance(given, Mapping):
            prefix = "" if key == "grids" else f"{key}."
            found |= {prefix + inner: v for inner, v in changes(given, config.get(key, {})).items()}
        else:
            value = config.get(key)
            found[key] = value[0] if isinstance(value, list) and len(value) == 1 else value
    return found
