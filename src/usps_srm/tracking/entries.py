"""The runs that a folder of results should have, worked out from its files alone."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any

from usps_srm.errors import UserError
from usps_srm.planning import registry
from usps_srm.runs.digests import content_version
from usps_srm.runs.folder import Run
from usps_srm.runs.paths import METHOD_FIGURES
from usps_srm.runs.records import Candidate, Facts, Result, SeedResult

LAYOUT_VERSION = 1  # of the runs in the store; raising it replaces them all
SUMMARY = "summary"
TAGS = frozenset({"kind", "method", "family", "standing", "commit", "data_checksum"})


@dataclass(frozen=True)
class Entry:
    """One run. Paths are from the results' folder, so that moving it changes no digest."""

    key: str
    name: str
    started: float
    ended: float
    tags: dict[str, str]
    params: dict[str, Any]
    metrics: dict[str, float | None] = field(default_factory=dict)
    curves: dict[str, list[float]] = field(default_factory=dict)
    parent: str | None = None  # a key
    files: dict[str, str | None] = field(default_factory=dict)  # path: digest
    model: dict[str, str] = field(default_factory=dict)  # role: path

    @property
    def digest(self) -> str:
        content = json.dumps([LAYOUT_VERSION, asdict(self)], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:16]


def group_of(key: str) -> str:
    """A method's runs are logged and replaced together."""
    return key.partition("/")[0]


def method_groups(run: Run, methods: list[str]) -> tuple[list[list[Entry]], list[str]]:
    """Each method's own run with its children, and why any method is left out."""
    groups, faults = [], []
    for method in methods:
        try:
            result = run.sound_result(method)
            parent = _method(result)
            candidates = [_candidate(parent, result, candidate) for candidate in result.candidates]
            seeds = [_seed(parent, result, seed, run) for seed in result.seeds]
            groups.append([parent, *candidates, *seeds])
        except UserError as error:
            faults.append(f"{method} is not logged. {error}")
    return groups, faults


def summary_entry(run: Run, studies: list[str], ended: float) -> Entry:
    # By name: the folder may still hold the files of a study that is no longer configured.
    described = [registry.study(name) for name in studies]
    figures = [*(METHOD_FIGURES if run.rows() else ()), *(study.figure for study in described)]
    tables = [table for study in described for table in study.tables]
    if run.is_format_1:  # as its release logged it, so that the stored run stays
        tables = [table for table in tables if table == "structures.csv"]
    paths = [run.table_file, run.markdown_file, run.config_file, run.provenance_file]
    paths += [run.report_file, *map(run.figure_file, figures), *(run.folder / t for t in tables)]
    paths = [path for path in paths if path.exists()]
    run.check(*paths)
    provenance = run.provenance()
    if provenance.data_checksum != run.data().checksum:
        raise UserError(f"{run.table_file} is of other digits than the folder now has.")
    return Entry(
        SUMMARY,
        SUMMARY,
        ended,
        ended,
        tags={
            "kind": SUMMARY,
            "commit": ", ".join(provenance.commits),
            "data_checksum": provenance.data_checksum,
        },
        params={
            "dataset": provenance.dataset,
            "machine": provenance.machine,
            **{f"version.{name}": value for name, value in provenance.versions.items()},
        },
        files={path.relative_to(run.folder).as_posix(): content_version(path) for path in paths},
    )


def _method(result: Result) -> Entry:
    chosen, first = result.chosen, result.seeds[0]
    described = registry.built_in_methods().get(result.method)
    # The seeds of a method with no randomness repeat one fit.
    fitted = [first] if described and not described.seeded else result.seeds
    return Entry(
        f"method:{result.method}",
        result.method,
        min(fit.started for fit in result.fits),
        max(fit.started + fit.seconds for fit in result.fits),
        tags=_tags("method", result, first) | {"standing": _standing(result, chosen)},
        params=_params(result, chosen, first) | {"seeds": len(result.seeds)},
        metrics={
            "test_error_pct": result.error_pct,
            "test_errors": result.errors,
            "validation_error_pct": chosen.error_pct,
            "seconds": sum(s.seconds for s in fitted) + sum(c.seconds for c in result.candidates),
            **result.model_dump(include={"paper_pct", "seed_sd_pct", "ci_low_pct", "ci_high_pct"}),
        },
        curves=chosen.curves,
    )


def _candidate(parent: Entry, result: Result, candidate: Candidate) -> Entry:
    return Entry(
        f"{parent.key}/candidate/{candidate.key}",
        f"{parent.name}: {candidate.label}",
        candidate.started,
        candidate.started + candidate.seconds,
        tags=_tags("candidate", result, candidate) | {"standing": _standing(result, candidate)},
        params=_params(result, candidate, candidate),
        metrics={
            "validation_error_pct": candidate.error_pct,
            "validation_errors": candidate.errors,
            **candidate.model_dump(include={"behind_pct", "behind_se_pct", "seconds"}),
        },
        curves=candidate.curves,
        parent=parent.key,
    )


def _seed(parent: Entry, result: Result, seed: SeedResult, run: Run) -> Entry:
    return Entry(
        f"{parent.key}/seed/{seed.seed}",
        f"{parent.name}: seed {seed.seed}",
        seed.started,
        seed.started + seed.seconds,
        tags=_tags("seed", result, seed),
        params=_params(result, result.chosen, seed) | {"seed": seed.seed},
        metrics={
            "test_error_pct": seed.error_pct,
            "test_errors": seed.errors,
            "seconds": seed.seconds,
        },
        curves=seed.curves,
        parent=parent.key,
        model=_model_files(run, result) if seed.seed == 0 else {},
    )


def _model_files(run: Run, result: Result) -> dict[str, str]:
    """What rebuilds seed 0, for the methods that the paper gives a figure for."""
    described = registry.built_in_methods().get(result.method)
    if described is None or described.paper_pct is None:
        return {}
    fit, base = run.model_files(result, seed=0)
    files = {"fit": fit, "summary": run.summary_file}
    if base or not described.is_network:
        files |= {"train": run.train_file} | ({"base": base} if base else {})
    run.check(*files.values())
    return {role: path.relative_to(run.folder).as_posix() for role, path in files.items()}


def _standing(result: Result, candidate: Candidate) -> str:
    if candidate.status == "diverged":
        return "diverged"
    if candidate.status == "guessing":
        return "no better than guessing on some fold" + (", yet chosen" * candidate.chosen)
    if candidate.chosen:
        count = len(result.candidates)
        if count == 1:
            return "chosen: the only candidate"
        return f"chosen: fewest held-out errors ({candidate.errors}) of {count} candidates"
    more = candidate.errors - result.chosen.errors
    return (
        f"held-out errors: {more} more than the chosen" if more else "tied, but later in the grid"
    )


def _tags(kind: str, result: Result, fit: Facts) -> dict[str, str]:
    shared = result.model_dump(include={"method", "family", "data_checksum"})
    return {"kind": kind, "commit": fit.commit, **shared}


def _params(result: Result, choice: Candidate, fit: Facts) -> dict[str, Any]:
    return {
        "dataset": result.dataset,
        "setting": choice.label,
        # Prefixed, as an own method's grid may have a key such as `seed`.
        **{f"grid.{name}": value for name, value in choice.setting.items()},
        "epochs": fit.epochs,
        "device": fit.device,
    }
