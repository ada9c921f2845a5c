"""Starting Snakemake on the workflow that came with this package."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it at the top.
PIPELINE = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
CONFIGS = {path.stem: path for path in sorted(PIPELINE.glob("config/*.yaml"))}
PROFILES = {path.name: path for path in sorted(PIPELINE.glob("workflow/profiles/*"))}
SHIPPED = {"--configfile": CONFIGS, "--configfiles": CONFIGS, "--profile": PROFILES}
SNAKEMAKE = [sys.executable, "-m", "snakemake"]


def snakemake_arguments(words: list[str]) -> list[str]:
    """The user's arguments, with our Snakefile, and shipped configs and profiles by their paths."""
    arguments = ["--snakefile", str(PIPELINE / "Snakefile")]
    option = ""
    for word in words:
        if word.startswith("-"):
            option, equals, value = word.partition("=")
            arguments.append(f"{option}{equals}{_locate(option, value)}")
        else:
            arguments.append(_locate(option, word))
    return arguments


def run(words: list[str]) -> NoReturn:
    """Snakemake takes this process's place, so that signals and the exit status are its own."""
    os.execv(sys.executable, [*SNAKEMAKE, *snakemake_arguments(words)])


def resume(words: list[str]) -> NoReturn:
    if status := subprocess.call([*SNAKEMAKE, *snakemake_arguments(["--unlock", *words])]):
        sys.exit(status)
    run(["--rerun-incomplete", *words])


def _locate(option: str, name: str) -> str:
    """A user's own file or profile of the same name comes first."""
    own = Path(name)
    if own.is_file() or (option == "--profile" and any(own.glob("*.yaml"))):
        return name
    for short, path in SHIPPED.get(option, {}).items():
        if name in (short, path.name, path.relative_to(PIPELINE).as_posix()):
            return str(path)
    return name
