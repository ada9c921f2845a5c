"""Which code made a result."""

import subprocess
from pathlib import Path

from usps_srm import __version__

CHECKOUT = Path(__file__).parents[2]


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
