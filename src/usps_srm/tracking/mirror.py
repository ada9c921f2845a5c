"""Bring an experiment into line with a folder of results.

A run is known by its key, and is current if it has its entry's digest. It is marked FINISHED
last, so one that a kill left RUNNING is simply written again.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run

from usps_srm.tracking.entries import LAYOUT_VERSION, TAGS, Entry, group_of
from usps_srm.tracking.models import LoggedModels

KEY = "usps_srm.key"
DIGEST = "usps_srm.digest"
LAYOUT = "usps_srm.format_version"
PARENT = "mlflow.parentRunId"
NOTE = "mlflow.note.content"
SUPERSEDED = "superseded"
DECIMALS = 4  # as in error_table.csv
LONGEST_NAME = 230  # MLflow's 250, less room for the mark of a superseded run


class Mirror:
    def __init__(self, client: MlflowClient, experiment: str, folder: Path) -> None:
        self.client, self.experiment, self.folder = client, experiment, folder
        self.models = LoggedModels(client, experiment, folder)
        self.by_key: dict[str, list[Run]] = defaultdict(list)
        self.users_children: dict[str, list[Run]] = defaultdict(list)
        for run in self._runs():
            if KEY in run.data.tags:
                self.by_key[run.data.tags[KEY]].append(run)
            elif PARENT in run.data.tags:
                self.users_children[run.data.tags[PARENT]].append(run)

    def show(self, entries: list[Entry], only: bool) -> None:
        """Parents come before their children. With `only`, other methods' runs leave the view."""
        current: dict[str, Run] = {}
        for entry in entries:
            parent = current[entry.parent].info.run_id if entry.parent else None
            current[entry.key] = self._log(entry, parent)
        groups = {group_of(key) for key in current}
        checksums = {entry.tags["data_checksum"] for entry in entries}
        # Children first: one that stays for its notes keeps its parent in view.
        for key in sorted(self.by_key, reverse=True):
            successor = current.get(key)
            for run in self.by_key[key]:
                is_current = successor and run.info.run_id == successor.info.run_id
                on_other_data = checksums and run.data.tags.get("data_checksum") not in checksums
                if not is_current and (only or group_of(key) in groups or on_other_data):
                    self._retire(run, successor)

    def _runs(self) -> Iterator[Run]:
        token = None
        while True:
            page = self.client.search_runs([self.experiment], page_token=token)
            yield from page
            if not (token := page.token):
                return

    def _log(self, entry: Entry, parent: str | None) -> Run:
        tags = {KEY: entry.key, DIGEST: entry.digest, LAYOUT: str(LAYOUT_VERSION), **entry.tags}
        tags |= {PARENT: parent} if parent else {}
        same = (run for run in self.by_key[entry.key] if run.data.tags[DIGEST] == tags[DIGEST])
        run = next(same, None) or self.client.create_run(
            self.experiment, _milliseconds(entry.started), tags, entry.name[:LONGEST_NAME]
        )
        run_id, unfinished = run.info.run_id, run.info.status != "FINISHED"
        if parent and run.data.tags.get(PARENT) != parent:
            self.client.set_tag(run_id, PARENT, parent)
        if unfinished:
            params = [Param(key, str(value)) for key, value in entry.params.items()]
            self.client.log_batch(run_id, _metrics(entry), params, synchronous=True)
        self._upload(run_id, list(entry.files), again=unfinished)
        if entry.model:
            self.models.log(run_id, entry.tags["method"], entry.model)
        if unfinished:
            self.client.set_terminated(run_id, end_time=_milliseconds(entry.ended))
        return run

    def _upload(self, run_id: str, files: list[str], again: bool) -> None:
        places = {file: PurePosixPath(file).parent.name or None for file in files}
        listed = set() if again else set(places.values())
        there = {info.path for at in listed for info in self.client.list_artifacts(run_id, at)}
        for file, place in places.items():
            if file not in there:
                self.client.log_artifact(run_id, str(self.folder / file), place)

    def _retire(self, run: Run, successor: Run | None) -> None:
        """Hand a user's additions on. A run with some that have nowhere to go stays in view."""
        run_id = run.info.run_id
        added, children = _users_tags(run), self.users_children[run_id]
        if successor:
            for key, value in list(added.items()):
                if successor.data.tags.setdefault(key, value) == value:
                    self.client.set_tag(successor.info.run_id, key, added.pop(key))
            while children:
                self.client.set_tag(children.pop().info.run_id, PARENT, successor.info.run_id)
        if run.info.status == "RUNNING":
            self.client.set_terminated(run_id, "KILLED")
        if not (added or children):
            self.models.retire(run_id)
            self.client.delete_run(run_id)  # into MLflow's bin, from which it can be restored
            return
        name = run.info.run_name.removesuffix(f" ({SUPERSEDED})")
        self.client.update_run(run_id, name=f"{name} ({SUPERSEDED})")
        self.client.set_tag(run_id, "kind", SUPERSEDED)
        self.client.delete_tag(run_id, KEY)  # from now on it is the user's
        if PARENT in run.data.tags:
            self.users_children[run.data.tags[PARENT]].append(run)


def _users_tags(run: Run) -> dict[str, str]:
    return {
        key: value
        for key, value in run.data.tags.items()
        if key == NOTE or not (key in TAGS or key.startswith(("mlflow.", "usps_srm.")))
    }


def _metrics(entry: Entry) -> list[Metric]:
    """With a fixed time stamp, as MLflow then drops those that it already has."""
    at = _milliseconds(entry.ended)
    values = {key: value for key, value in entry.metrics.items() if value is not None}
    return [
        *(Metric(key, round(value, DECIMALS), at, 0) for key, value in values.items()),
        *(
            Metric(key, value, at, epoch)
            for key, curve in entry.curves.items()
            for epoch, value in enumerate(curve, 1)
        ),
    ]


def _milliseconds(seconds: float) -> int:
    return round(1000 * seconds)
