"""Runs of format 1. They stay as they are, ids and all, for as long as their results do."""

from mlflow.entities import Run

from usps_srm.tracking.entries import SUMMARY, Entry


def shows(run: Run, entry: Entry) -> bool:
    """Its digest is of another layout, so it is known by its start and its numbers."""
    return (
        run.info.status == "FINISHED"
        and run.info.start_time == entry.started_ms
        and entry.logged_metrics.items() <= run.data.metrics.items()
        and all(run.data.params.get(key, text) == text for key, text in entry.logged_params.items())
    )


def given_name(run: Run, key: str) -> str:
    method, params = run.data.tags.get("method", SUMMARY), run.data.params
    if "/seed/" in key:
        return f"{method}: seed {key.rpartition('/')[2]}"
    return f"{method}: {params.get('setting')}" if "/candidate/" in key else method
