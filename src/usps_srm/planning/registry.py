"""The built-in methods and studies: one for each file in their packages."""

import importlib
import pkgutil
from functools import cache
from typing import TYPE_CHECKING, Any, get_args

from usps_srm.errors import UserError
from usps_srm.planning.method import Family, Method

if TYPE_CHECKING:
    from usps_srm.planning.study import Study
    from usps_srm.runs.records import Result


def ids_in(package: str) -> list[str]:
    places = importlib.import_module(f"usps_srm.{package}").__path__
    return [module.name for module in pkgutil.iter_modules(places)]


@cache
def built_in_methods() -> dict[str, Method]:
    """The paper's first."""
    found = {name: _described("methods", name, "METHOD") for name in ids_in("methods")}
    return dict(sorted(found.items(), key=lambda item: get_args(Family).index(item[1].family)))


def built_in(result: "Result") -> Method | None:
    """A user's own method may have the name of one of ours."""
    return None if result.family == "own" else built_in_methods().get(result.method)


def study(name: str) -> "Study":
    if name not in ids_in("studies"):
        raise UserError(f"this copy of usps-srm has no study {name!r}.")
    return _described("studies", name, "STUDY")


def _described(package: str, name: str, description: str) -> Any:
    return getattr(importlib.import_module(f"usps_srm.{package}.{name}"), description)
