"""The model of a row, or the reason why it would not be the one that the run scored."""

from pathlib import Path
from typing import Any

from usps_srm.data.digits import as_rows, load_test_images
from usps_srm.errors import UserError
from usps_srm.runs.code import own_version
from usps_srm.runs.fits import Fits
from usps_srm.runs.folder import Run
from usps_srm.runs.models import Part, check_answers, name_classes, rebuild
from usps_srm.runs.origins import check_input, inputs_of, origin_of
from usps_srm.runs.records import Result


def load_row(run: Run, method: str, seed: int) -> Any:
    result = _row(run, method)
    if seed not in range(len(result.seeds)):
        last = len(result.seeds) - 1
        raise UserError(f"{method} has the seeds 0 to {last} in {run.folder}, not {seed!r}.")
    fit, network = run.model_files(result, int(seed))
    number = run.trial_in(fit, int(seed))
    part = _part(run, method, fit, number)
    base = _part(run, result.base, network, number) if result.base and network else None
    model = rebuild(part, run.train_file, base)
    if not part.has_weights or run.is_format_1:
        check_answers(model, part, as_rows(load_test_images(run.test_images_file)), method)
    return name_classes(model, run.data().classes)


def _row(run: Run, method: str) -> Result:
    """As the table has it, if there is a table: older rows stay on disk."""
    if not run.summary_file.exists():
        raise UserError(f"{run.folder} is not a run's folder, such as results/usps.")
    tabled = {}
    if run.is_format_1:
        rows = run.config().methods
    elif run.table_file.exists():
        tabled = inputs_of(run.folder, run.table_file)
        rows = [path.parent.name for path in tabled if path.name == "result.json"]
    else:
        rows = [path.parent.name for path in run.folder.glob("methods/*/result.json")]
    if method not in rows:
        raise UserError(f"{run.folder} has no row {method!r}. It has: {', '.join(rows)}.")
    result = run.sound_result(method)
    if tabled:
        check_input(run.table_file, run.result_file(method), tabled[run.result_file(method)])
    return result


def _part(run: Run, method: str, path: Path, seed: int) -> Part:
    """With the folder in which a user's code still is as it was fitted."""
    fits, expected = Fits.load(path), None
    learner = fits.record.learner
    if learner.kind == "built_in":
        return Part(fits, seed)
    if run.is_format_1:
        learner.own = run.config().own_methods[method][learner.kind]
    else:
        expected = origin_of(run.folder, path).own_code
    roots = [*run.folder.resolve().parents[1:2], Path.cwd()]  # where it was run, and here
    versions = {root: own_version(learner.own, root) for root in roots}
    for root, found in versions.items():
        if found == expected or (found and run.is_format_1):
            return Part(fits, seed, root)
    if run.is_format_1:  # a library's class, or one that `build` will report as missing
        return Part(fits, seed)
    if any(versions.values()):
        raise UserError(
            f"{learner.own} has changed since {method} was fitted. Put it back as it was, or "
            "run the workflow again to refit it."
        )
    raise UserError(f"{method} needs {learner.own}, which is missing from {roots[0]}.")
