"""A user's entry in `own_methods`, and the method that it describes."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, TypeAdapter, ValidationError, model_validator

from usps_srm.estimators import hyperparameters
from usps_srm.estimators.hyperparameters import grid_types
from usps_srm.protocol.method import Method, lenet
from usps_srm.protocol.settings import Anything, Section, Values, existing

Identifier = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,49}$")]
Kind = Literal["sklearn", "torch", "penalty"]

DEFAULT_LEARNING_RATE = 3e-3
OWN_SECONDS = 120  # allowed for one fit on USPS
# The settings that go to our training loop, and so have types that we know.
LOOP_TYPES: dict[Kind, dict[str, Any]] = {
    "sklearn": {},
    "torch": grid_types(hyperparameters.Module),
    "penalty": grid_types(hyperparameters.LeNet),
}


class OwnMethod(Section):
    sklearn: str | None = None
    torch: str | None = None
    penalty: str | None = None
    features: str | None = None
    grid: dict[Identifier, Values[Anything]] = Field(default_factory=dict)

    @property
    def kind(self) -> Kind:
        return next(kind for kind in LOOP_TYPES if getattr(self, kind))

    @property
    def source(self) -> str:
        return str(getattr(self, self.kind))

    def describe(self) -> Method:
        shared: dict[str, Any] = {
            "about": "",
            "family": "own",
            "grid": self.grid,
            "seconds": OWN_SECONDS,
        }
        if self.penalty:
            return lenet(**shared)
        if self.torch:
            estimator = "usps_srm.estimators.ModuleClassifier"
            return Method(estimator=estimator, is_network=True, uses_torch=True, **shared)
        return Method(estimator="", bases=(self.features,) if self.features else (), **shared)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(bool(getattr(self, kind)) for kind in LOOP_TYPES) != 1:
            raise ValueError(
                "give either `sklearn: module.Class`, `torch: file.py:Class` "
                "or `penalty: file.py:function`"
            )
        if self.features and not self.sklearn:
            raise ValueError("`features` goes only with `sklearn`")
        if not self.sklearn:
            file, _, name = self.source.rpartition(":")
            if not file.endswith(".py"):
                what = "Class" if self.torch else "function"
                raise ValueError(f"write `{self.kind}` as file.py:{what}")
            setattr(self, self.kind, f"{existing(file)}:{name}")
        if self.torch:
            self.grid.setdefault("learning_rate", [DEFAULT_LEARNING_RATE])
        for key, kind in LOOP_TYPES[self.kind].items():
            try:
                TypeAdapter(list[kind]).validate_python(self.grid.get(key, []), strict=True)  # type: ignore[valid-type]
            except ValidationError as error:
                raise ValueError(f"grid.{key}: {error.errors()[0]['msg']}") from None
        return self
