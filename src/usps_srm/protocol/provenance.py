"""Which code, libraries and machine made a result."""

import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

from usps_srm import __version__

CHECKOUT = Path(__file__).parents[3]
TRAINING_LIBRARIES = ("torch", "numpy", "scipy", "scikit-learn")


def surroundings() -> dict[str, Any]:
    """Taken where the fit runs: a cluster's nodes differ from its submitting host."""
    return {
        "commit": commit(),
        "machine": f"{processor()}, {platform.system()}",
        "versions": {
            "usps-srm": __version__,
            "python": platform.python_version(),
            **{library: version(library) for library in TRAINING_LIBRARIES},
        },
    }


def commit() -> str:
    """The checkout's commit, marked if the code differs from it; else the installed version."""
    if not (CHECKOUT / ".git").exists():
        return f"v{__version__}"

    def git(*words: str) -> str:
        command = ["git", "-C", str(CHECKOUT), "--no-optional-locks", *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    try:
        changed = git("status", "--porcelain", "--", "src", "workflow", "Snakefile")
        return git("rev-parse", "HEAD") + ("-modified" if changed else "")
    except (OSError, subprocess.CalledProcessError):  # compute nodes may have no git
        return f"v{__version__}"


def processor() -> str:
    listing = Path("/proc/cpuinfo")  # on Linux, `platform.processor` names no model
    name = listing.exists() and re.search(r"model name\s*: (.*)", listing.read_text())
    return name[1] if name else platform.processor() or platform.machine()
