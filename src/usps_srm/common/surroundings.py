"""What a notebook, a container or the working folder would otherwise break.

The remedies are environment variables, so that every process of a run inherits them.
"""

import getpass
import os
import sys
import tempfile
from pathlib import Path


def settle(*own_folders: str) -> None:
    """`own_folders`, like the working folder, may hold a user's files."""
    # Jupyter and Colab name a backend that exists only in their own environment.
    os.environ["MPLBACKEND"] = "agg"

    # A user's mlflow.py must not stand in for the library. Own methods are looked for after those.
    os.environ["PYTHONSAFEPATH"] = "1"
    theirs = {Path(folder).resolve() for folder in (".", *own_folders)}
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() not in theirs]

    try:
        getpass.getuser()  # which Snakemake and torch call
    except (KeyError, OSError):
        os.environ["LOGNAME"] = f"uid{os.getuid()}"


def find_cache() -> None:
    """Snakemake does not start without a cache folder, which is normally in the user's home."""
    usual = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    if Path(usual).is_absolute() and _is_writable(Path(usual, "snakemake")):
        return
    cache = Path(".snakemake/cache").absolute()  # which a cluster's nodes see too
    os.environ["XDG_CACHE_HOME"] = str(cache) if _is_writable(cache) else tempfile.mkdtemp()
    os.environ.setdefault("MPLCONFIGDIR", str(Path(os.environ["XDG_CACHE_HOME"], "matplotlib")))


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)
