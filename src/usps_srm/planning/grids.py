"""The values that each built-in method's grid may hold, and the reading of users' own grids."""

from contextlib import suppress
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def without_repeats(values: list[Any]) -> list[Any]:
    """1 and 1.0 both stay: to scikit-learn one is a count and the other a share."""
    return list({repr(value): value for value in values}.values())


def _no_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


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
Count = Annotated[int, Field(ge=1), BeforeValidator(_no_boolean)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(_no_boolean)]
NotNegative = Annotated[float, Field(ge=0), BeforeValidator(_no_boolean)]
Anything = Annotated[Any, BeforeValidator(_as_typed)]


class Network(Section):
    learning_rate: Values[Positive]


class WeightDecay(Network):
    gamma: Values[NotNegative]


class DoubleBackprop(Network):
    strength: Values[NotNegative]


class Smoothing(Network):
    sigma: Values[Annotated[NotNegative, Field(le=16)]]


class Local(Section):
    neighbours: Values[Annotated[Count, Field(le=2000)]]  # a fit costs k cubed
    decay: Values[Positive]


class Pointwise(Local):
    neighbours: Values[Annotated[Count, Field(ge=2, le=2000)]]  # one must be left out
    criterion: Values[Literal["bound", "scaled_bound", "leave_one_out", "weighted_leave_one_out"]]


class Knn(Section):
    neighbours: Values[Count]


class NadarayaWatson(Section):
    width: Values[Positive]


class MaxMargin(Section):
    C: Values[Positive]
    gamma: Values[Positive]


class ModernCnn(Network):
    channels: Values[Annotated[Count, Field(le=256)]]
    distortion: Values[Annotated[NotNegative, Field(le=4)]]


class Grids(Section):
    backprop: Network
    weight_decay: WeightDecay
    double_backprop: DoubleBackprop
    smoothing: Smoothing
    local_srm: Local
    local_srm_pointwise: Pointwise
    knn: Knn
    nadaraya_watson: NadarayaWatson
    max_margin: MaxMargin
    modern_cnn: ModernCnn
    modern_local: Local
