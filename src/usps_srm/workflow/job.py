"""A call of a function on some files: whether it is still to do, and doing it."""

import inspect
import pkgutil
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, validate_call

from usps_srm import own_code
from usps_srm.common.digests import content_version
from usps_srm.common.errors import UserError
from usps_srm.common.storage import copy_file
from usps_srm.data.appearance import unchecked_images
from usps_srm.protocol.provenance import TRAINING_LIBRARIES
from usps_srm.protocol.records import Selection
from usps_srm.runs.code import code_version
from usps_srm.runs.fit_store import FitStore
from usps_srm.runs.origins import Files, Origin, Recipe, origin_of, place_of
from usps_srm.runs.paths import Paths

REUSED = "Reused from the store of fits: nothing was trained."


class Job(BaseModel, ser_json_inf_nan="constants"):
    """`Step` explains the fields."""

    folder: Path  # the run's
    within: Path
    function: str
    inputs: Files
    outputs: Files
    settings: dict[str, Any]
    code: list[str]
    outside: list[Path]
    is_kept: bool
    runs_own_code: bool

    def is_current(self) -> bool:
        name = self._recipe().name
        return all(
            (origin := self._recorded(file))
            and (origin.name, origin.content) == (name, content_version(file))
            and not own_code.changes(origin.seen)
            for file in flat(self.outputs)
        )

    def do(self, aside: Mapping[str, Any], is_forced: bool = False) -> None:
        """Takes its outputs from the store if it can, and records what they were made from."""
        recipe = self._recipe()  # first, so that an edit while it runs is noticed
        call = self._with_winners()
        store, name = FitStore(self.folder.parent), call._recipe(self.within).name
        keys = {file: f"{name}-{i}" for i, file in enumerate(flat(self.outputs)) if self.is_kept}
        kept = {} if is_forced else self._take(store, keys)
        if kept:
            print(REUSED)
        else:
            seen = call._call(aside)
            # If another run has made it meanwhile, that fit counts: others may be built on it.
            kept = {} if is_forced else self._take(store, keys)
        for file in flat(self.outputs):
            origin = Origin(**dict(recipe), content=content_version(file), key=keys.get(file))
            origin.seen = kept[file].seen if kept else seen
            if origin.key and not kept:
                store.keep(file, origin)
            origin.save(place_of(self.folder, file))

    def _take(self, store: FitStore, keys: dict[Path, str]) -> dict[Path, Origin]:
        """Copies all of its outputs from the store, or none."""
        kept = {
            file: origin
            for file, key in keys.items()
            if (origin := store.find(key, self._last_content(file)))
        }
        if kept.keys() != keys.keys():
            return {}
        for file, origin in kept.items():
            copy_file(store.file(origin), file)
        return kept

    @unchecked_images()  # `prepare` checks the test images, once
    def _call(self, aside: Mapping[str, Any]) -> own_code.Seen:
        function = pkgutil.resolve_name(self.function)
        offered = {"folder": self.folder, **self.inputs, **self.outputs, **self.settings, **aside}
        wanted = inspect.signature(function).parameters
        call = partial(validate_call(function), **{k: offered[k] for k in wanted if k in offered})
        if not self.runs_own_code:
            call()
            return {}
        with own_code.watching() as seen:
            call()
        return seen

    def _with_winners(self) -> Self:
        """Its `selections` become `winners`, and `validation` keeps only the winners' files.

        So a new candidate that loses changes no key, and the workflow needs no checkpoint.
        """
        inputs: dict[str, Any] = dict(self.inputs)
        if not (files := inputs.pop("selections", None)):
            return self
        won = {selection.method: selection.chosen for selection in map(Selection.load, files)}
        inputs["validation"] = [
            file
            for file in inputs.get("validation", [])
            if file.parent.name == won[Paths(self.folder / self.within).method_of(file)].job
        ]
        winners = {method: candidate.setting for method, candidate in won.items()}
        return self.model_copy(
            update={"inputs": inputs, "settings": self.settings | {"winners": winners}}
        )

    def _recipe(self, within: Path = Path()) -> Recipe:
        """A fit's key names its inputs from `within`, so that any run can share the fit."""
        inputs, root = flat(self.inputs), self.folder / (within if self.is_kept else "")
        return Recipe(
            function=self.function,
            settings=self.settings,
            inputs={p.relative_to(root).as_posix(): content_version(p) for p in inputs},
            outside=[content_version(path) for path in self.outside],
            **(_software(tuple(self.code)) if self.code else {}),
        )

    def _recorded(self, file: Path) -> Origin | None:
        with suppress(UserError):
            return origin_of(self.folder, file)
        return None

    def _last_content(self, file: Path) -> str | None:
        origin = self._recorded(file)
        return origin.content if origin else None


def flat(files: Files) -> list[Path]:
    return [
        path for some in files.values() for path in (some if isinstance(some, list) else [some])
    ]


@cache
def _software(names: tuple[str, ...]) -> dict[str, Any]:
    return {"code": code_version(names), "libraries": _libraries()}


@cache
def _libraries() -> dict[str, str]:
    return {name: version(name).partition("+")[0] for name in TRAINING_LIBRARIES}
