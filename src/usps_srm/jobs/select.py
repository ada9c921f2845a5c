"""Gather a method's held-out predictions and choose its candidate."""

import json
import sys
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from usps_srm.data.digits import Digits
from usps_srm.errors import UserError
from usps_srm.evaluation.selection import rank
from usps_srm.learners.base import Setting
from usps_srm.planning.candidates import describe, file_key
from usps_srm.provenance import FIT_FACTS
from usps_srm.storage import read_arrays, write_record


@dataclass(frozen=True)
class FoldResult:
    """One candidate on one fold."""

    scores: np.ndarray
    setting: Setting
    trial: dict[str, Any]
    job: dict[str, Any]
    folder: str

    @property
    def diverged(self) -> bool:
        return self.trial["diverged"] or not np.isfinite(self.scores).all()


def run(
    method: str,
    train: Path,
    folds: Path,
    validated: list[Path],
    order: dict[str, Any],
    output: Path,
) -> None:
    """`order["candidates"]` lists the settings as the grid does, which decides ties."""
    labels = Digits.load(train).labels
    fold = read_arrays(folds)[0]["fold"]
    by_request = _read(validated)
    in_order = [by_request[_identity(setting)] for setting in order["candidates"]]
    # On a small set, several requested neighbourhoods shrink to the same candidate.
    candidates = list({_identity(results[0].setting): results for results in in_order}.values())

    predicted = np.empty((len(candidates), len(labels)), np.int64)
    for row, results in zip(predicted, candidates, strict=True):
        for result in results:
            row[fold == result.trial["number"]] = result.scores.argmax(axis=1)
    diverged = np.array([any(result.diverged for result in results) for results in candidates])
    entries = [
        _describe(results) | asdict(standing)
        for results, standing in zip(
            candidates, rank(predicted, diverged, labels, fold), strict=True
        )
    ]

    for entry in entries:
        if entry["status"] != "ok":
            fault = "diverged" if entry["status"] == "diverged" else "did no better than guessing"
            print(f"Warning: {method} with {entry['label']} {fault}.", file=sys.stderr)
    chosen = next(entry for entry in entries if entry["chosen"])
    if chosen["status"] == "diverged":
        raise UserError(f"every candidate of {method} diverged. Give its grid gentler values.")
    summary = {key: chosen[key] for key in ("setting", "label", "key", "job")}
    write_record(output, {"method": method, **summary, "candidates": entries})


def _identity(setting: Setting) -> str:
    return json.dumps(setting, sort_keys=True)


def _read(paths: list[Path]) -> dict[str, list[FoldResult]]:
    results = defaultdict(list)
    for path in paths:
        arrays, job = read_arrays(path)
        for trial in job["trials"]:
            scores = arrays[f"scores/{trial['number']}"]
            for asked, used, own in zip(job["requested"], job["settings"], scores, strict=True):
                results[_identity(asked)].append(
                    FoldResult(own, used, trial, job, path.parent.name)
                )
    return results


def _describe(results: list[FoldResult]) -> dict[str, Any]:
    first = results[0]
    return {
        "setting": first.setting,
        "label": describe(first.setting),
        "key": file_key(first.setting),
        "job": first.folder,
        "curves": {
            name: np.mean([result.trial["curves"][name] for result in results], axis=0).tolist()
            for name in first.trial["curves"]
        },
        "seconds": sum(
            r.job["seconds"] / len(r.job["trials"]) / len(r.job["settings"]) for r in results
        ),
        **{key: first.job[key] for key in FIT_FACTS},
    }
