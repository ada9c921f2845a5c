"""What a job learns from the environment, since a change in `params` would rerun its rule."""

import json
import os
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from usps_srm.common.errors import UserError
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


def name_python_for_nodes() -> None:
    """Snakemake names it to a cluster without quotes. Jobs start in this folder."""
    if " " in sys.executable:
        if " " in os.path.relpath(sys.executable):
            raise UserError(
                f"Snakemake cannot start {sys.executable} on a cluster, as its path holds a space. "
                "Install into a folder without one, or into the working folder."
            )
        sys.executable = os.path.relpath(sys.executable)


def force(*rules_and_files: Iterable[str | Path]) -> None:
    os.environ[FORCED] = json.dumps(sorted(map(os.path.relpath, chain(*rules_and_files))))


def is_forced(rule: str, outputs: list[Path]) -> bool:
    return not {rule, *map(str, outputs)}.isdisjoint(json.loads(os.getenv(FORCED, "[]")))


def set_aside(output: Path, arguments: dict[str, Any]) -> None:
    os.environ[ASIDE] = json.dumps(json.loads(os.getenv(ASIDE, "{}")) | {str(output): arguments})


def aside(output: Path) -> dict[str, Any]:
    return json.loads(os.getenv(ASIDE, "{}")).get(str(output), {})


def check_reaches_nodes(config_arguments: Iterable[str]) -> None:
    """Snakemake 9.27 quotes `--config` for a node's shell with `repr`, which suits most values."""
    for argument in config_arguments:
        if "\\" in repr(argument) or ("'" in argument and {"$", "`"} & set(argument)):
            raise UserError(
                f"Snakemake cannot pass this --config value of {argument.partition('=')[0]} to a "
                "cluster's nodes, as it holds a backslash, a line break, or ' together with one "
                'of " $ `. Put it in a file, and give that with --configfile.'
            )
