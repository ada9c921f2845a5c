"""From a grid to the jobs that validate it, and the names of their files."""

import hashlib
import json
import re
from itertools import product
from typing import Any

from usps_srm.protocol.records import Setting

LONGEST_KEY = 100


def expand_grid(grid: dict[str, list[Any]]) -> list[Setting]:
    """Every combination, in order; the last setting varies fastest."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def describe(setting: Setting) -> str:
    return ", ".join(f"{name}={value}" for name, value in setting.items()) or "defaults"


def identity(setting: Setting) -> str:
    return json.dumps(setting, sort_keys=True)


def file_key(setting: Setting) -> str:
    """A folder name that people can read, and that no other setting has."""
    items = sorted(setting.items())
    plain = "_".join(f"{name}-{value}" for name, value in items) or "all"
    safe = re.sub(r"[^A-Za-z0-9_.-]", "", plain)[:LONGEST_KEY]
    if safe == plain:
        return plain
    return f"{safe}_{hashlib.sha256(json.dumps(items).encode()).hexdigest()[:8]}"


def job_key(setting: Setting, shared: tuple[str, ...]) -> str:
    """The job that validates `setting`, along with all that differ only in `shared`."""
    return file_key({name: value for name, value in setting.items() if name not in shared})


def split_evenly(count: int, together: int) -> dict[str, list[int]]:
    """Folds or seeds in runs of `together`, by names such as "0-4"."""
    runs = [list(range(count))[start : start + together] for start in range(0, count, together)]
    return {f"{run[0]}-{run[-1]}": run for run in runs}
