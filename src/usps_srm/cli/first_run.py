"""What `make` runs: the workflow on USPS or, if that is out of reach, on the bundled digits."""

import signal
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from snakemake.cli import parse_args, parse_config
from snakemake.settings.types import ConfigSettings
from snakemake_interface_common.exceptions import WorkflowError

from usps_srm.cli.console import plain_errors
from usps_srm.cli.launch import CONFIGS, SNAKEMAKE, check_surroundings, snakemake_arguments
from usps_srm.common.errors import UserError
from usps_srm.common.surroundings import settle
from usps_srm.data.sources import CACHE, fetch_usps
from usps_srm.workflow.as_typed import as_typed
from usps_srm.workflow.config import Config, read_config
from usps_srm.workflow.jobs.fetch import everywhere

NOTICE = f"""
USPS IS OUT OF REACH, so this run uses scikit-learn's bundled digits, in results/digits/.
That is NOT the paper's experiment, and its error rates do not compare with the paper's.
For USPS, put zip.train.gz and zip.test.gz in {CACHE}/ and run `make` again.
"""


def main(words: list[str]) -> int:
    settle()
    check_surroundings()
    arguments = snakemake_arguments(words)
    _, given = parse_args(arguments)
    added = [] if given.cores else ["--cores", "all"]
    reason = _why_usps_is_missing(_read_config(given))
    if reason:
        print(f"{NOTICE}\n{reason}\n", flush=True)
        # A second --config replaces the first.
        added += ["--config", *(given.config or []), "dataset=digits", "name=digits"]

    end = arguments.index("--") if "--" in arguments else len(arguments)
    with subprocess.Popen([*SNAKEMAKE, *arguments[:end], *added, *arguments[end:]]) as snakemake:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches Snakemake, which tidies up
        signal.signal(signal.SIGTERM, lambda *_: snakemake.terminate())
    if reason:
        print(NOTICE.rstrip())
    return snakemake.returncode


def _read_config(given: Namespace) -> Config:
    files = [CONFIGS["config"], *map(Path, given.configfile or [])]
    try:
        merged = ConfigSettings(config=parse_config(given.config), configfiles=files)
    except (OSError, ValueError, WorkflowError) as error:
        raise UserError(f"cannot read the config: {error}") from error
    return read_config(as_typed(merged.overwrite_config, files, given.config or []))


def _why_usps_is_missing(config: Config) -> str | None:
    if config.dataset != "usps":
        return None
    try:
        fetch_usps(everywhere(config.usps_sources))
    except UserError as error:
        return str(error)
    return None


if __name__ == "__main__":
    with plain_errors():
        sys.exit(main(sys.argv[1:]))
