"""The store that a run's config chose, for the commands that read no config."""

import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from usps_srm.common.errors import UserError
from usps_srm.common.pipeline_files import PACKAGE, default_config
from usps_srm.common.storage import read_record, write_record
from usps_srm.runs.folder import Run
from usps_srm.tracking.store import Store, without_passwords


def configured() -> str | None:
    return default_config().get("tracking_uri")


def note_choice(run: Run, tracking_uri: str | None) -> None:
    """Only one that overrides config/config.yaml, and never its password."""
    if tracking_uri == configured():
        _note(run).unlink(missing_ok=True)
    else:
        write_record(_note(run), {"uri": tracking_uri and without_passwords(tracking_uri)})


def runs_by_store(results: Path, tracking_uri: str | None) -> dict[Store, list[Run]]:
    """Those that have started, under `tracking_uri` if it is given, else as each one chose."""
    stores = defaultdict(list)
    for run in map(Run.open, sorted(results.glob("[!.]*"))):
        if run.folder.name != "reference" and (run.is_finished or run.log_folder.is_dir()):
            stores[Store.choose(results, tracking_uri or _choice_of(run))].append(run)
    return stores


def no_run(results: Path) -> UserError:
    return UserError(
        f"{results.resolve()} holds no finished run, and none that has started. "
        "Run the workflow first."
    )


def check_server_aside(store: Store) -> None:
    """In another process, so that Snakemake's neither holds MLflow nor finds a user's mlflow.py."""
    path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        [sys.executable, "-P", "-m", "usps_srm.tracking.server"],
        env=os.environ | {"MLFLOW_TRACKING_URI": store.uri, "PYTHONPATH": path},
        stdout=subprocess.PIPE,
        text=True,
    )
    if done.returncode:
        raise UserError(done.stdout.strip() or f"the check of {store.shown} crashed.")


def _choice_of(run: Run) -> str | None:
    if not _note(run).exists():
        return configured()
    noted = read_record(_note(run))["uri"]
    # Either of these may be the same address, with its password.
    known = filter(None, [os.environ.get("MLFLOW_TRACKING_URI"), configured()])
    return next((uri for uri in known if without_passwords(uri) == noted), noted)


def _note(run: Run) -> Path:
    return run.tracking_folder / "store.json"
