"""What a job learns from the environment, since a change in `params` would rerun its rule."""

import json
import os
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from usps_srm.common.pipeline_files import PACKAGE

FORCED = "USPS_SRM_FORCED"  # our rules, and files
AUTO_DEVICE = "USPS_SRM_AUTO_DEVICE"  # what `device: auto` stands for
ASIDE = "USPS_SRM_ASIDE"  # by each job's first output. It may hold passwords
# The job is on standard input, as it can be longer than an argument may be.
COMMAND = (
    'PYTHONPATH="$USPS_SRM_PATH" "$USPS_SRM_PYTHON" -P -m usps_srm.workflow.jobs {params.rule:q} '
    "<<< {params.job:q} > {log:q} 2>&1"
)


def name_python(uses_conda: bool) -> None:
    """The one that runs Snakemake, whether or not its environment is active, with this package."""
    is_checkout = PACKAGE.parent.name == "src"
    source = os.path.relpath(PACKAGE.parent) if is_checkout else ""  # the whole may hold a colon
    os.environ["USPS_SRM_PATH"] = os.pathsep.join(filter(None, [source, os.getenv("PYTHONPATH")]))
    os.environ["USPS_SRM_PYTHON"] = "python" if uses_conda else sys.executable


def force(*rules_and_files: Iterable[str | Path]) -> None:
    os.environ[FORCED] = json.dumps(sorted(map(os.path.relpath, chain(*rules_and_files))))


def is_forced(rule: str, outputs: list[Path]) -> bool:
    return not {rule, *map(str, outputs)}.isdisjoint(json.loads(os.getenv(FORCED, "[]")))


def set_aside(output: Path, arguments: dict[str, Any]) -> None:
    os.environ[ASIDE] = json.dumps(json.loads(os.getenv(ASIDE, "{}")) | {str(output): arguments})


def aside(output: Path) -> dict[str, Any]:
    return json.loads(os.getenv(ASIDE, "{}")).get(str(output), {})
