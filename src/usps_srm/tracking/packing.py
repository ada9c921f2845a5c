"""Copies of all that rebuilds seed 0 of a row, as `runs.logged` reads them."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from usps_srm import own_code
from usps_srm.common.pipeline_files import PACKAGE
from usps_srm.protocol.fits import Fits
from usps_srm.runs.folder import Run
from usps_srm.runs.models import Part
from usps_srm.runs.origins import origin_of
from usps_srm.runs.rows import part_of


def pack(run: Run, method: str, folder: Path) -> set[str]:
    """Returns the libraries that a user's code imports, by their names for pip."""
    files, libraries = {run.summary_file}, set()
    for place, fit in _places(run, folder, run.fit_of(run.result(method), 0)):
        part, seen = part_of(run, fit, 0), origin_of(run.folder, fit).seen
        if (own := part.fits.record.learner.own) and not seen:  # a migrated fit has no record
            with own_code.watching(part.root) as seen:
                own_code.load(own, part.root)
        _save(part, seen, place / "fit")
        libraries.update(own_code.libraries(seen))
        if not part.has_weights:  # it is fitted again when it is loaded
            files.add(run.train_file)
            if part.fits.record.learner.own:  # and nobody knows if that gives the same model
                files.add(run.test_images_file)
    for file in files:
        shutil.copy(file, folder)
    _zip_package(folder / "usps_srm.zip")
    return libraries


def _places(run: Run, folder: Path, fit: Path) -> Iterator[tuple[Path, Path]]:
    yield folder, fit
    for name, base in run.bases_of(fit, 0).items():
        yield from _places(run, folder / "members" / name, base)


def _zip_package(archive: Path) -> None:
    """usps-srm is on no package index. As one file, since a server takes a request for each."""
    with ZipFile(archive, "w", ZIP_DEFLATED, strict_timestamps=False) as zipped:
        for file in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyi")]):
            zipped.write(file, file.relative_to(PACKAGE.parent))


def _save(part: Part, seen: own_code.Seen, root: Path) -> None:
    """As `root.npz`, with a user's code in `root/`."""
    fits, learner = part.fits, part.fits.record.learner
    if learner.own:
        learner.own = own_code.copy_sources(learner.own, seen, part.root, root)
    record = fits.record.model_copy(update={"trials": [fits.trials[0]]})
    Fits(record, {0: fits.scores[0]}, {0: fits.weights[0]}).save(root.with_suffix(".npz"))
