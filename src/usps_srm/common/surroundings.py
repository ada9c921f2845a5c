"""What a notebook, a container or the working folder would otherwise break."""

import getpass
import os
import sys
import tempfile
from pathlib import Path


def settle() -> None:
    """For a process that is ours alone."""
    # Jupyter and Colab name a backend that exists only in their own environment.
    os.environ["MPLBACKEND"] = "agg"
    put_libraries_first()
    name_the_user()


def put_libraries_first(*own_folders: str) -> None:
    """A user's mlflow.py, in the working folder or those, must not stand in for the library."""
    theirs = {Path(folder).resolve() for folder in (".", *own_folders)}
    sys.path.sort(key=lambda entry: Path(entry).resolve() in theirs)


def name_the_user() -> None:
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
