"""The runs that a folder of results should have, worked out from its files alone."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from usps_srm.planning.candidates import split_evenly
from usps_srm.planning.figures import METHOD_FIGURES, STUDY_FIGURES
from usps_srm.planning.methods import BUILT_IN
from usps_srm.planning.versions import content_version
from usps_srm.storage import read_record

LAYOUT_VERSION = 1  # of the runs in the store; raising it replaces them all
SUMMARY = "summary"
SUMMARY_FILES = ("error_table.csv", "error_table.md", "config.yaml", "provenance.json")
TAGS = frozenset({"kind", "method", "family", "standing", "commit", "data_checksum"})

Record = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """One run. Paths are from the results' folder, so that moving it changes no digest."""

    key: str
    name: str
    started: float
    ended: float
    tags: dict[str, str]
    params: Record
    metrics: dict[str, float | None] = field(default_factory=dict)
    curves: dict[str, list[float]] = field(default_factory=dict)
    parent: str | None = None  # a key
    files: dict[str, str] = field(default_factory=dict)  # path: digest of its content
    model: dict[str, str] = field(default_factory=dict)  # role: path

    @property
    def digest(self) -> str:
        content = json.dumps([LAYOUT_VERSION, asdict(self)], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]


def group_of(key: str) -> str:
    """A method's runs are logged and replaced together."""
    return key.partition("/")[0]


def finished_results(folder: Path, methods: list[str]) -> list[Record]:
    """Of those methods that have been scored on the data that the folder now holds."""
    checksum = read_record(folder / "data/summary.json")["checksum"]
    paths = [folder / "methods" / method / "result.json" for method in methods]
    results = [read_record(path) for path in paths if path.exists()]
    return [result for result in results if result["data_checksum"] == checksum]


def method_entries(folder: Path, result: Record) -> list[Entry]:
    """The method's own run, then its children."""
    parent = _method(result)
    return [
        parent,
        *(_candidate(parent, result, candidate) for candidate in result["candidates"]),
        *(_seed(parent, result, seed, folder) for seed in result["seeds"]),
    ]


def summary_entry(folder: Path, results: list[Record], studies: list[str]) -> Entry:
    provenance = read_record(folder / "provenance.json")
    # By name: the folder may still hold the files of a study that is no longer configured.
    figures = [*METHOD_FIGURES, *(STUDY_FIGURES[study] for study in studies)]
    names = [*SUMMARY_FILES, "report.html", *(f"figures/{figure}.png" for figure in figures)]
    names += ["structures.csv"] if "structures" in studies else []
    paths = [folder / name for name in names if (folder / name).exists()]
    ended = max(_method(result).ended for result in results)
    return Entry(
        SUMMARY,
        SUMMARY,
        ended,
        ended,
        tags={
            "kind": SUMMARY,
            "commit": ", ".join(provenance["commits"]),
            "data_checksum": provenance["data_checksum"],
        },
        params={
            "dataset": provenance["dataset"],
            "machine": provenance["machine"],
            **{f"version.{name}": value for name, value in provenance["versions"].items()},
        },
        files={path.relative_to(folder).as_posix(): content_version(path) for path in paths},
    )


def _method(result: Record) -> Entry:
    fits = [*result["candidates"], *result["seeds"]]
    chosen, first = _chosen(result), result["seeds"][0]
    # The seeds of a method with no randomness repeat one fit.
    seed_seconds = sum(seed["seconds"] for seed in result["seeds"])
    if result["method"] in BUILT_IN and not BUILT_IN[result["method"]].seeded:
        seed_seconds = first["seconds"]
    return Entry(
        f"method:{result['method']}",
        result["method"],
        min(fit["started"] for fit in fits),
        max(fit["started"] + fit["seconds"] for fit in fits),
        tags=_tags("method", result, first) | {"standing": _standing(result, chosen)},
        params=_params(result, result, first) | {"seeds": len(result["seeds"])},
        metrics={
            "test_error_pct": result["error_pct"],
            "test_errors": result["errors"],
            "validation_error_pct": chosen["error_pct"],
            "seconds": seed_seconds + sum(c["seconds"] for c in result["candidates"]),
            **{k: result[k] for k in ("paper_pct", "seed_sd_pct", "ci_low_pct", "ci_high_pct")},
        },
        curves=chosen["curves"],
    )


def _candidate(parent: Entry, result: Record, candidate: Record) -> Entry:
    return Entry(
        f"{parent.key}/candidate/{candidate['key']}",
        f"{parent.name}: {candidate['label']}",
        candidate["started"],
        candidate["started"] + candidate["seconds"],
        tags=_tags("candidate", result, candidate) | {"standing": _standing(result, candidate)},
        params=_params(result, candidate, candidate),
        metrics={
            "validation_error_pct": candidate["error_pct"],
            "validation_errors": candidate["errors"],
            **{key: candidate[key] for key in ("behind_pct", "behind_se_pct", "seconds")},
        },
        curves=candidate["curves"],
        parent=parent.key,
    )


def _seed(parent: Entry, result: Record, seed: Record, folder: Path) -> Entry:
    return Entry(
        f"{parent.key}/seed/{seed['seed']}",
        f"{parent.name}: seed {seed['seed']}",
        seed["started"],
        seed["started"] + seed["seconds"],
        tags=_tags("seed", result, seed),
        params=_params(result, result, seed) | {"seed": seed["seed"]},
        metrics={
            "test_error_pct": seed["error_pct"],
            "test_errors": seed["errors"],
            "seconds": seed["seconds"],
        },
        curves=seed["curves"],
        parent=parent.key,
        model=_model_files(folder, result) if seed["seed"] == 0 else {},
    )


def _model_files(folder: Path, result: Record) -> dict[str, str]:
    """What rebuilds seed 0, for the methods that the paper gives a figure for."""
    method = BUILT_IN.get(result["method"])
    if method is None or method.paper_pct is None:
        return {}
    files = {
        "fit": f"methods/{method.id}/{result['seeds'][0]['file']}",
        "summary": "data/summary.json",
    }
    if method.base:
        # The base need not be a row of the table, so it may have no result.json.
        winner = read_record(folder / "methods" / method.base / "selection.json")["key"]
        seeds, *_ = split_evenly(len(result["seeds"]), BUILT_IN[method.base].together)
        files["base"] = f"methods/{method.base}/fit/{winner}/seeds{seeds}.npz"
        files["train"] = "data/train.npz"
    return files


def _chosen(result: Record) -> Record:
    return next(candidate for candidate in result["candidates"] if candidate["chosen"])


def _standing(result: Record, candidate: Record) -> str:
    if candidate["status"] == "diverged":
        return "diverged"
    if candidate["status"] == "guessing":
        return "no better than guessing on some fold" + (", yet chosen" * candidate["chosen"])
    if candidate["chosen"]:
        count = len(result["candidates"])
        if count == 1:
            return "chosen: the only candidate"
        return f"chosen: fewest held-out errors ({candidate['errors']}) of {count} candidates"
    more = candidate["errors"] - _chosen(result)["errors"]
    return (
        f"held-out errors: {more} more than the chosen" if more else "tied, but later in the grid"
    )


def _tags(kind: str, result: Record, fit: Record) -> dict[str, str]:
    shared = {key: result[key] for key in ("method", "family", "data_checksum")}
    return {"kind": kind, "commit": fit["commit"], **shared}


def _params(result: Record, choice: Record, fit: Record) -> Record:
    return {
        "dataset": result["dataset"],
        "setting": choice["label"],
        # Prefixed, as an own method's grid may have a key such as `seed`.
        **{f"grid.{name}": value for name, value in choice["setting"].items()},
        "epochs": fit["epochs"],
        "device": fit["device"],
    }
