"""The only two things that delete results: tidying a run's folder, and `usps-srm clean`."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from usps_srm.common.errors import UserError
from usps_srm.runs.fit_store import FitStore
from usps_srm.runs.origins import all_origins, place_of


def run_lock(folder: Path) -> FileLock:
    """Held while a run is under way. The system frees it if that process is killed."""
    return FileLock(folder.parent / ".locks" / folder.name, thread_local=False)


def is_under_way(folder: Path) -> bool:
    if not (folder.parent / ".locks").exists():
        return False
    with suppress(Timeout), run_lock(folder).acquire(timeout=0.2):
        return False
    return True


def remove_leftovers(folder: Path, planned: Collection[Path]) -> None:
    """The files that an earlier config made. Their fits stay in the store."""
    for file, _ in list(all_origins(folder)):
        if file not in planned:
            _remove(file)
            _remove(place_of(folder, file))


def remove_unused_fits(results: Path) -> str:
    if not results.is_dir():
        raise UserError(f"there is no {results.resolve()}. Is this a project's folder?")
    if busy := [
        lock.name for lock in results.glob(".locks/*") if is_under_way(results / lock.name)
    ]:
        raise UserError(f"the run {busy[0]} is under way, and may need any fit. Wait for its end.")
    files = list(FitStore(results).unused())
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    for file in files:
        _remove(file)
    count = sum(not file.suffix for file in files)
    return f"Removed {count} files of fits that no run in {results}/ uses ({megabytes:.1f} MB)."


def _remove(file: Path) -> None:
    """And the folders that this leaves empty."""
    file.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in file.parents:
            folder.rmdir()
