"""The model of a method, or the reason why it would not be the one that the run scored."""

import re
from pathlib import Path
from typing import Any

from usps_srm import own_code
from usps_srm.common.errors import UserError
from usps_srm.data.digits import as_rows, load_test_images
from usps_srm.protocol.fits import Fits
from usps_srm.runs.folder import Run
from usps_srm.runs.models import Part, check_answers, guard, name_classes, rebuild
from usps_srm.runs.origins import origin_of


def load_row(run: Run, method: str, seed: int) -> Any:
    result = run.row(method)
    if seed not in range(len(result.seeds)):
        last = len(result.seeds) - 1
        raise UserError(f"{method} has the seeds 0 to {last} in {run.folder}, not {seed!r}.")
    part = part_of(run, run.fit_of(result, int(seed)), int(seed))
    model = rebuild(part, run.train_file)
    check_answers(model, part, as_rows(load_test_images(run.test_images_file)), method)
    return name_classes(guard(model, run.train_file), run.data().classes)


def part_of(run: Run, fit: Path, seed: int) -> Part:
    """What `rebuild` takes."""
    run.check(fit)
    fits, number = Fits.load(fit), run.trial_in(fit, seed)
    bases = {name: part_of(run, base, number) for name, base in run.bases_of(fit, number).items()}
    root = _root(run, fit, fits.record.learner.own) if fits.record.learner.own else Path()
    return Part(fits, number, root, bases)


def _root(run: Run, fit: Path, source: str) -> Path:
    """The folder in which a user's code still is as it was fitted: the project's, or this one.

    A migrated fit has no record of that code, so only its stored predictions vouch for it.
    """
    seen = origin_of(run.folder, fit).seen
    roots = [*run.folder.resolve().parents[1:2], Path.cwd()]
    top = source.rpartition(":")[0] if ".py:" in source else re.split("[.:]", source)[0]
    roots.sort(key=lambda root: not ((root / top).exists() or (root / f"{top}.py").exists()))
    for root in roots:
        if not own_code.changes(seen, root, files_only=True):
            return root
    changed = ", ".join(own_code.changes(seen, roots[0], files_only=True))
    raise UserError(
        f"{changed} has changed since {run.method_of(fit)} was fitted, or is missing from "
        f"{roots[0]}. Put it back as it was, or run the workflow again to refit it."
    )
