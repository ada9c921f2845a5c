"""The methods of the table. Each file here is one: its name is the id, and it sets `METHOD`."""

import importlib
import pkgutil
from functools import cache
from typing import get_args

from usps_srm.protocol.method import Family, Method, lenet
from usps_srm.protocol.records import Result

__all__ = ["Method", "built_in", "built_in_methods", "lenet"]


@cache
def built_in_methods() -> dict[str, Method]:
    """The paper's first."""
    names = [module.name for module in pkgutil.iter_modules(__path__)]
    found = {name: importlib.import_module(f"{__name__}.{name}").METHOD for name in names}
    return dict(sorted(found.items(), key=lambda item: get_args(Family).index(item[1].family)))


def built_in(result: Result) -> Method | None:
    """In a stored run, a user's own method may have a name that one of ours took later."""
    return None if result.family == "own" else built_in_methods().get(result.method)
