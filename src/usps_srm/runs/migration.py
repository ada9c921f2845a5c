"""Brings a folder of format 1 or 2 up to date, once, so that readers know only one format.

Its results stay as they are. It gains records that say which files belong together. They name no
code, so nothing in it passes for a current fit.
"""

import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from usps_srm.common.digests import content_version
from usps_srm.common.errors import UserError
from usps_srm.common.storage import FORMAT_VERSION, format_of, read_record, replacing
from usps_srm.protocol.fits import Fits
from usps_srm.protocol.records import Result
from usps_srm.runs.origins import MADE_FROM, Origin, all_origins, place_of
from usps_srm.runs.paths import Paths

MIGRATED = ("format1", "format2")  # in a record, in place of the job's function
FORMAT_1_FILES = (
    "data/*", "methods/**/*.*", "figures/*", "studies/**/*.*", "error_table.*", "predictions.csv",
    "structures.csv", "config.yaml", "provenance.json", "report.html",
)  # fmt: skip

Inputs = dict[Path, str | None]  # with the content that each should have


def migrate(folder: Path) -> None:
    """It may be stopped at any point, and goes on at the next call."""
    run = Paths(folder)
    for place in (folder / MADE_FROM).rglob("[!.]*.json"):
        if _format(place) == 2:
            old = read_record(place)
            Origin(function="format2", inputs=old["inputs"], content=old["content"]).save(place)
    marks = [run.summary_file, *folder.glob("methods/*/selection.json")]
    if not (folder / MADE_FROM).exists() and 1 in map(_format, marks):
        _from_format_1(run)


def keep_a_copy(folder: Path) -> Path | None:
    """Before a run replaces migrated results, which no store holds. The copy, if it is new."""
    older = {
        file: origin
        for file, origin in all_origins(folder)
        if origin.function in MIGRATED and file.exists()
    }
    for number in count(1) if older else ():
        label = next(iter(older.values())).function + (f"-{number}" if number > 1 else "")
        copy = folder.with_name(f"{folder.name}-{label}")
        if not copy.exists():
            with replacing(copy) as scratch:
                shutil.copytree(folder, scratch)
            return copy
        if all(content_version(f) == content_version(copy / f.relative_to(folder)) for f in older):
            break
    return None


def _format(file: Path) -> int:
    with suppress(UserError):
        return format_of(file)
    return FORMAT_VERSION


def _from_format_1(run: Paths) -> None:
    """It did not say what its files were made from. The times at which its fits began tell."""
    inputs: dict[Path, Inputs] = {}
    with suppress(UserError):  # an unfinished run has no config, and no table
        config = run.config()
        for method, entry in config.own_methods.items():
            for file in run.method_folder(method).glob("fit/*/*.npz"):
                fits = Fits.load(file)
                fits.record.learner.own = entry[fits.record.learner.kind]
                fits.save(file)
        inputs[run.table_file] = {
            f: content_version(f) for f in map(run.result_file, config.methods)
        }
    for file in run.folder.glob("methods/*/result.json"):
        with suppress(UserError):  # readers will name the file that is damaged
            inputs |= _inputs_of_result(run, Result.load(file))
    with replacing(run.folder / MADE_FROM) as records:
        for file in {file for pattern in FORMAT_1_FILES for file in run.folder.glob(pattern)}:
            own = {p.relative_to(run.folder).as_posix(): c for p, c in inputs.get(file, {}).items()}
            place = records / place_of(run.folder, file).relative_to(run.folder / MADE_FROM)
            if file.is_file():
                Origin(function="format1", inputs=own, content=content_version(file)).save(place)


def _inputs_of_result(run: Paths, result: Result) -> dict[Path, Inputs]:
    def expected(file: Path, is_the_one: bool) -> Inputs:
        return {file: content_version(file) if is_the_one else "another"}

    scored: Inputs = {}
    inputs = {run.result_file(result.method): scored}
    for file, seed in {run.method_folder(result.method) / s.file: s for s in result.seeds}.items():
        fit = Fits.load(file).record
        scored |= expected(file, (fit.started, fit.settings[0]) == (seed.started, result.setting))
        if result.base:
            winner = run.selection(result.base).chosen.key
            networks = run.method_folder(result.base).glob(f"fit/{winner}/seeds*.npz")
            inputs[file] = {}
            # A change of `seeds` left the earlier files beside the new ones: the newest come last.
            for started, network in sorted((Fits.load(n).record.started, n) for n in networks):
                if run.seeds_in(network).stop <= len(result.seeds):
                    inputs[file] |= expected(network, started <= fit.started)
    return inputs
