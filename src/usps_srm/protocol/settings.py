"""The kinds of value that the config and its grids may hold."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from usps_srm.estimators.hyperparameters import Count as Count
from usps_srm.estimators.hyperparameters import Positive as Positive


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def without_repeats(values: list[Any]) -> list[Any]:
    """1 and 1.0 both stay: to scikit-learn one is a count and the other a share."""
    return list({repr(value): value for value in values}.values())


def existing(path: str) -> str:
    expanded = Path(os.path.expanduser(path))  # noqa: PTH111 (Path raises on ~name)
    if not path or not os.path.exists(expanded):  # noqa: PTH110 (Path raises on too long a name)
        raise ValueError(f"there is no such file or folder (looking from {Path.cwd()})")
    return str(expanded)


def _as_typed(value: Any) -> Any:
    """YAML gives 1e-3 as text, and Snakemake gives as text all that is nested in `--config`."""
    if isinstance(value, list):
        return [_as_typed(item) for item in value]
    if not isinstance(value, str):
        return value
    if any(character.isdigit() for character in value):
        for number in (int, float):
            with suppress(ValueError):
                return number(value)
    return {
        "true": True,
        "false": False,
        "null": None,
        "None": None,
        "True": True,
        "False": False,
    }.get(value, value)


T = TypeVar("T")
Values = Annotated[
    list[T], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(without_repeats)
]
Anything = Annotated[Any, BeforeValidator(_as_typed)]

EFFORT = ("learning_rate", "epochs", "optimizer")  # what rivals must be offered alike
