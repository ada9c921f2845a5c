"""The config, checked before any job starts. config/README.md explains every key."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from usps_srm.errors import UserError
from usps_srm.planning.grids import (
    Anything,
    Count,
    Grids,
    Positive,
    Section,
    Values,
    without_repeats,
)
from usps_srm.planning.methods import BUILT_IN

BUNDLED_DATASETS = ("usps", "digits")
RESERVED_NAMES = re.compile(r"reference|mlflow\..*|mlartifacts", re.IGNORECASE)
DEFAULT_LEARNING_RATE = 3e-3

Study = Literal["convergence", "capacity", "structures", "local", "rejection"]


def _words(value: Any) -> Any:
    return (
        [word.strip() for word in value.split(",") if word.strip()]
        if isinstance(value, str)
        else value
    )


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w([\w .+-]{0,78}\w)?", name):
        raise ValueError(
            "it names a folder in results/, so it may hold only letters, digits and _, "
            "with spaces, dots, + or - between them, and 80 at most"
        )
    if RESERVED_NAMES.fullmatch(name):
        raise ValueError(f"results/{name} is the project's own")
    return name


def _existing(path: str) -> str:
    expanded = Path(path).expanduser()
    if not path or not expanded.exists():
        raise ValueError(f"there is no such file or folder (looking from {Path.cwd()})")
    return str(expanded)


Words = BeforeValidator(_words)
Once = AfterValidator(without_repeats)
FolderName = Annotated[str, AfterValidator(_folder_name)]
ExistingPath = Annotated[str, AfterValidator(_existing)]
Identifier = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,49}$")]


class OwnMethod(Section):
    sklearn: str | None = None
    torch: str | None = None
    grid: dict[Identifier, Values[Anything]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.sklearn) == bool(self.torch):
            raise ValueError("give either `sklearn: module.Class` or `torch: file.py:Class`")
        if self.torch:
            file, _, name = self.torch.rpartition(":")
            if not file.endswith(".py"):
                raise ValueError("write `torch` as file.py:Class")
            self.torch = f"{_existing(file)}:{name}"
            self.grid.setdefault("learning_rate", [DEFAULT_LEARNING_RATE])
            for key, kind in (("learning_rate", Positive), ("batch_size", Count)):
                try:
                    TypeAdapter(list[kind]).validate_python(self.grid.get(key, []), strict=True)  # type: ignore[valid-type]
                except ValidationError as error:
                    raise ValueError(f"grid.{key}: {error.errors()[0]['msg']}") from None
        return self


class Config(Section):
    dataset: FolderName
    train: ExistingPath | None
    test: ExistingPath | None
    pixel_range: Annotated[tuple[float, float] | None, Words]
    name: FolderName | None
    usps_sources: Annotated[list[str], Words]
    methods: Annotated[list[str], Words, Once]
    studies: Annotated[list[Study], Words, Once]
    study_size: Literal["full", "small"]
    seeds: Annotated[Count, Field(le=1000)]
    epochs: Count
    folds: Annotated[Count, Field(ge=2, le=100)]
    device: Literal["auto", "cpu", "cuda"]
    tracking_uri: str | None
    grids: Grids
    own_methods: dict[Identifier, OwnMethod]

    @model_validator(mode="after")
    def _check_data(self) -> Self:
        if self.dataset in BUNDLED_DATASETS:
            if self.train or self.test or self.pixel_range:
                raise ValueError(
                    f"train, test and pixel_range describe your own files, but dataset is "
                    f"{self.dataset}. Give yours a name, as in dataset=mine."
                )
        elif not self.train:
            raise ValueError(
                f"dataset {self.dataset!r} is neither usps nor digits, so it needs train=FILE."
            )
        if self.pixel_range and self.pixel_range[0] == self.pixel_range[1]:
            raise ValueError("pixel_range needs two different values.")
        self.name = self.name or self.dataset
        return self

    @model_validator(mode="after")
    def _check_methods(self) -> Self:
        for own in self.own_methods:
            if own.lower() in (*BUILT_IN, "structures"):  # fit_structures is a rule already
                raise ValueError(f"own_methods.{own}: a built-in method or study has that name.")
        known = [*BUILT_IN, *self.own_methods]
        for method in self.methods:
            if method not in known:
                raise ValueError(
                    f"methods: unknown method {method!r}.{_suggest(method, known)} "
                    f"The methods are {', '.join(known)}."
                )
        self.methods = without_repeats([*self.methods, *self.own_methods])
        if not self.methods:
            raise ValueError("methods: name at least one.")
        return self


def read_config(values: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        faults = "\n".join(f"  {_explain(fault)}" for fault in error.errors())
        raise UserError(
            f"the config is not valid (config/README.md has every key):\n{faults}"
        ) from None


def _explain(fault: Mapping[str, Any]) -> str:
    key = ".".join(str(part) for part in fault["loc"] if not isinstance(part, int))
    if fault["type"] == "extra_forbidden":
        schema = Config.model_json_schema()
        known = {
            k for section in (schema, *schema["$defs"].values()) for k in section["properties"]
        }
        return f"{key}: unknown key.{_suggest(str(fault['loc'][-1]), sorted(known))}"
    reason = fault["msg"].removeprefix("Value error, ")
    return f"{key}: {fault['input']!r} is refused: {reason}" if key else reason


def _suggest(word: str, known: list[str]) -> str:
    close = difflib.get_close_matches(word.lower(), [name for name in known if name != word], n=1)
    return f" Did you mean {close[0]}?" if close else ""
