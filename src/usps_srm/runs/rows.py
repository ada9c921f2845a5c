"""The model of a row, or the reason why it would not be the one that the run scored."""

from pathlib import Path
from typing import Any

from usps_srm.common.errors import UserError
from usps_srm.data.digits import as_rows, load_test_images
from usps_srm.protocol.fits import Fits
from usps_srm.runs.code import own_version
from usps_srm.runs.folder import Run
from usps_srm.runs.models import Part, check_answers, name_classes, rebuild
from usps_srm.runs.origins import origin_of


def load_row(run: Run, method: str, seed: int) -> Any:
    result = run.row(method)
    if seed not in range(len(result.seeds)):
        last = len(result.seeds) - 1
        raise UserError(f"{method} has the seeds 0 to {last} in {run.folder}, not {seed!r}.")
    part, base = parts_of(run, *run.model_files(result, int(seed)), int(seed))
    model = rebuild(part, run.train_file, base)
    check_answers(model, part, as_rows(load_test_images(run.test_images_file)), method)
    return name_classes(model, run.data().classes)


def parts_of(run: Run, fit: Path, network: Path | None, seed: int) -> tuple[Part, Part | None]:
    """What `rebuild` takes, from what `Run.model_files` gives."""
    number = run.trial_in(fit, seed)
    part = _part(run, fit, number)
    if part.fits.record.members:
        for member, files in run.member_files(fit, number).items():
            part.members[member] = parts_of(run, *files, number)
    return part, _part(run, network, number) if network else None


def _part(run: Run, path: Path, seed: int) -> Part:
    """With the folder in which a user's code still is as it was fitted."""
    method, fits, expected = run.method_of(path), Fits.load(path), None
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
