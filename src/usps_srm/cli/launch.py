"""Starting Snakemake on the workflow that came with this package."""

import os
import re
import sys
from pathlib import Path
from typing import NoReturn

from usps_srm.common.errors import UserError
from usps_srm.common.pipeline_files import PIPELINE
from usps_srm.common.surroundings import find_cache

CONFIGS = {path.stem: path for path in sorted(PIPELINE.glob("config/*.yaml"))}
PROFILES = {path.name: path for path in sorted(PIPELINE.glob("workflow/profiles/*"))}
CONFIG, CONFIGFILE = ("--config", "-C"), ("--configfile", "--configfiles")
SHIPPED = {"--profile": PROFILES} | dict.fromkeys(CONFIGFILE, CONFIGS)
SNAKEMAKE = [sys.executable, "-P", "-m", "snakemake"]  # -P: not a snakemake.py of the user's
SETS_CORES = re.compile("-[a-zA-Z]*[cje]|--(cores|jobs|executor|profile|workflow-profile)")
SHOW_LOG = "--show-log"


def snakemake_arguments(words: list[str]) -> list[str]:
    """The user's arguments, with our Snakefile, and shipped configs and profiles by their paths."""
    _refuse_repeats(words)
    arguments = ["--snakefile", str(PIPELINE / "Snakefile")]
    if not any(word.partition("=")[0] in (SHOW_LOG, "--logger") for word in words):
        arguments = ["--logger", "usps-srm", *arguments]
    option = ""
    for word in words:
        if word == SHOW_LOG:
            continue
        if word.startswith("-"):
            option, equals, value = word.partition("=")
            arguments.append(f"{option}={_value(option, value)}" if equals else option)
        else:
            arguments.append(_value(option, word))
    return arguments


def check_surroundings() -> None:
    if os.name != "posix":
        raise UserError("the workflow needs Linux or macOS. On Windows, run it in WSL.")
    if not os.access(".", os.W_OK):
        raise UserError(f"{Path.cwd()} is read-only. Run from a folder that you can write to.")
    find_cache()


def run(words: list[str]) -> NoReturn:
    """Snakemake takes this process's place, so that signals and the exit status are its own."""
    check_surroundings()
    is_told = os.environ.get("SNAKEMAKE_PROFILE") or any(map(SETS_CORES.match, words))
    cores = [] if is_told else ["--cores", "all"]
    os.execv(sys.executable, [*SNAKEMAKE, *snakemake_arguments([*cores, *words])])


def _refuse_repeats(words: list[str]) -> None:
    """Snakemake would silently keep the last, and so run on other data than was meant."""
    options = [word.partition("=")[0] for word in words]
    for spellings in (CONFIG, CONFIGFILE):
        if sum(option in spellings for option in options) > 1:
            raise UserError(f"give {spellings[0]} once, with all its values after it.")


def _value(option: str, word: str) -> str:
    if option in CONFIG and not re.match(r"[A-Za-z_][\w-]*=", word):
        raise UserError(
            f"--config takes KEY=VALUE, not {word!r}. Targets go before it, and a nested key is "
            "written as 'grids={knn: {neighbours: [3]}}'."
        )
    located = _locate(option, word)
    if option in CONFIGFILE and not Path(located).exists():
        raise UserError(f"there is no config file {word}. Ours are {', '.join(CONFIGS)}.")
    return located


def _locate(option: str, name: str) -> str:
    """A user's own file or profile of the same name comes first."""
    for short, path in SHIPPED.get(option, {}).items():
        if name in (short, path.name, path.relative_to(PIPELINE).as_posix()):
            own = Path(name)
            is_own = own.is_file() or (option == "--profile" and any(own.glob("*.yaml")))
            return name if is_own else str(path)
    return name
