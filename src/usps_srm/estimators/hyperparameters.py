"""Each estimator's hyperparameters, with their ranges and defaults. Its docstring explains them.

`XClassifier` inherits its `__init__` and its checks from the class `X` here, and the config's grids
take their types from the same fields. Planning a run reads this file, so it imports nothing heavy.
"""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, fields, is_dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import numpy as np
from pydantic import BeforeValidator, Field, InstanceOf, TypeAdapter, ValidationError

if TYPE_CHECKING:
    from dataclasses import dataclass as declaration
else:
    declaration = dataclass(eq=False, repr=False)  # scikit-learn has its own of both


def _no_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


@dataclass(frozen=True)
class GridLimit:
    """The most that a config may ask for, so that a slip of the finger does not stall a run."""

    most: int


NOT_IN_GRIDS = object()  # the run itself sets it

Count = Annotated[int, Field(ge=1), BeforeValidator(_no_boolean)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_no_boolean)]
NotNegative = Annotated[float, Field(ge=0, allow_inf_nan=False), BeforeValidator(_no_boolean)]
Blur = Annotated[NotNegative, GridLimit(16)]
Neighbours = Annotated[Count, GridLimit(2000)]  # a local fit costs their cube
Criterion = Literal["bound", "scaled_bound", "leave_one_out", "weighted_leave_one_out"]
Device = Annotated[Literal["auto", "cpu", "cuda"], NOT_IN_GRIDS]
Seed = Annotated[
    Annotated[int, Field(ge=0, lt=2**32)] | InstanceOf[np.random.RandomState] | None, NOT_IN_GRIDS
]


@declaration
class LeNet:
    _: KW_ONLY
    learning_rate: Positive = 0.01
    gamma: NotNegative = 0.0
    strength: NotNegative = 0.0
    sigma: Blur = 0.0
    epochs: Count = 30
    optimizer: Literal["adam", "sgd", "second_order"] = "adam"
    penalty: Annotated[Callable[..., Any] | None, NOT_IN_GRIDS] = None
    random_state: Seed = 0
    device: Device = "cpu"


@declaration
class ModernCnn:
    _: KW_ONLY
    learning_rate: Positive = 0.02
    channels: Annotated[Count, GridLimit(256)] = 32
    distortion: Annotated[NotNegative, GridLimit(4)] = 1.4
    epochs: Annotated[Count, NOT_IN_GRIDS] = 30
    random_state: Seed = 0
    device: Device = "cpu"


@declaration
class Module:
    module: Annotated[Callable[..., Any] | None, NOT_IN_GRIDS] = None
    arguments: Annotated[dict[str, Any] | None, NOT_IN_GRIDS] = None
    _: KW_ONLY
    learning_rate: Positive = 3e-3
    batch_size: Count = 32
    epochs: Annotated[Count, NOT_IN_GRIDS] = 30
    random_state: Seed = 0
    device: Device = "cpu"


@declaration
class Knn:
    neighbours: Count = 1


@declaration
class NadarayaWatson:
    width: Positive = 1.0


@declaration
class LocalRegressor:
    width: Positive = 1.0
    kernel: Literal["gaussian", "rectangular"] = "gaussian"
    degree: Annotated[int, Field(ge=0, le=1), BeforeValidator(_no_boolean)] = 0


@declaration
class LocalRidge:
    neighbours: Neighbours = 200
    decay: Positive = 0.03
    device: Device = "cpu"


@declaration
class PointwiseRidge:
    neighbours: Annotated[Neighbours, Field(ge=2)] = 200  # one must be left out
    decay: Positive = 0.03
    criterion: Criterion = "weighted_leave_one_out"
    device: Device = "cpu"


@declaration
class MaxMargin:
    C: Positive = 10.0
    gamma: Positive = 0.012
    kernel: Literal["gaussian", "polynomial"] = "gaussian"
    degree: Annotated[Count, GridLimit(10)] = 3
    sigma: Blur = 0.0


@declaration
class TangentDistance:
    _: KW_ONLY
    neighbours: Neighbours = 100
    power: Positive = 12.0
    sigma: Blur = 0.75
    device: Device = "cpu"


@declaration
class Deformation:
    _: KW_ONLY
    neighbours: Neighbours = 200
    power: Positive = 12.0
    sigma: Blur = 0.6
    device: Device = "cpu"


@declaration
class Committee:
    estimators: Annotated[list[Any] | None, NOT_IN_GRIDS] = None
    _: KW_ONLY
    folds: Annotated[Count, Field(ge=2), NOT_IN_GRIDS] = 3
    random_state: Seed = 0
    device: Device = "cpu"


def checked(estimator: Any) -> dict[str, Any]:
    """Its declared hyperparameters. NumPy's numbers become Python's, which alone torch takes."""
    values = {}
    for name, check in _checks(type(estimator)).items():  # type: ignore[arg-type]
        value = getattr(estimator, name)
        values[name] = value.item() if isinstance(value, np.generic) else value
        try:
            check.validate_python(values[name], strict=True)
        except ValidationError as error:
            raise ValueError(
                f"The {name!r} parameter of {type(estimator).__name__} cannot be {value!r}. "
                f"{error.errors()[0]['msg']}."
            ) from None
    return values


@cache
def grid_types(estimator: str | type) -> dict[str, Any]:
    """What a grid may hold, for a class or its import path. Empty if it declares nothing."""
    declared: Any = estimator
    if isinstance(estimator, str):
        package, _, name = estimator.rpartition(".")
        declared = (
            globals().get(name.removesuffix("Classifier")) if package == __package__ else None
        )
    types = {}
    for name, kind in _declared_types(declared).items():
        notes = get_args(kind)
        limits = [Field(le=note.most) for note in notes if isinstance(note, GridLimit)]
        if NOT_IN_GRIDS not in notes:
            types[name] = Annotated[kind, *limits] if limits else kind
    return types


def _declared_types(estimator: Any) -> dict[str, Any]:
    return {f.name: f.type for f in fields(estimator)} if is_dataclass(estimator) else {}


@cache
def _checks(estimator: type) -> dict[str, TypeAdapter]:
    return {name: TypeAdapter(kind) for name, kind in _declared_types(estimator).items()}
