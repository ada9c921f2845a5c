"""`python -m usps_srm.jobs STEP --some-name VALUE ...` calls `jobs.STEP.run(some_name=VALUE)`.

The annotations of `run` say how to read each value: a `Path`, `str`, `int` or `float` as it
stands, a `list` of those as any number of words, and anything else as JSON.
"""

import argparse
import importlib
import inspect
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args, get_origin

from usps_srm.errors import UserError

PLAIN_TYPES = (Path, str, int, float)


def parse_arguments(run: Callable[..., None], words: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser(description=run.__doc__, allow_abbrev=False)
    for name, parameter in inspect.signature(run).parameters.items():
        is_list = get_origin(parameter.annotation) is list
        kind = get_args(parameter.annotation)[0] if is_list else parameter.annotation
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=kind if kind in PLAIN_TYPES else json.loads,
            nargs="*" if is_list else None,
            required=parameter.default is parameter.empty,
            default=parameter.default,
        )
    return vars(parser.parse_args(words))


def main() -> None:
    step, *words = sys.argv[1:]
    run = importlib.import_module(f"usps_srm.jobs.{step}").run
    try:
        run(**parse_arguments(run, words))
    except UserError as error:
        sys.exit(f"\nError: {error}\n")


if __name__ == "__main__":
    main()
