"""Copies of all that rebuilds seed 0 of a method, as `runs.logged` reads them."""

from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from usps_srm import own_code
from usps_srm.common.pipeline_files import PACKAGE
from usps_srm.common.storage import copy_file
from usps_srm.protocol.fits import Fits
from usps_srm.runs.folder import Run
from usps_srm.runs.migration import MIGRATED
from usps_srm.runs.origins import origin_of


def fits_in_model(run: Run, method: str) -> dict[Path, Path]:
    """Its own and those that it builds on, by their places in the model."""

    def under(place: Path, fit: Path) -> Iterator[tuple[Path, Path]]:
        yield place / "fit.npz", fit
        for name, base in run.bases_of(fit, 0).items():
            yield from under(place / "members" / name, base)

    return dict(under(Path(), run.fit_of(run.result(method), 0)))


def pack(run: Run, method: str, folder: Path) -> set[str]:
    """Returns the libraries that a user's code imports, by their names for pip."""
    files, libraries = set(), set()
    for place, fit in fits_in_model(run, method).items():
        run.check(fit)
        fits = Fits.load(fit)
        if source := fits.record.learner.own:
            seen, root = _own_code(run, method, fit)
            code = folder / place.with_suffix("")
            fits.record.learner.own = own_code.copy_sources(source, seen, root, code)
            libraries.update(own_code.libraries(seen))
            files.add(run.test_images_file)  # to check that this code still gives the same model
        if not fits.weights[0]:  # it is fitted again when it is loaded
            files.add(run.train_file)
        record = fits.record.model_copy(update={"trials": [fits.trials[0]]})
        Fits(record, {0: fits.scores[0]}, {0: fits.weights[0]}).save(folder / place)
    for file in files:
        copy_file(file, folder / file.name)
    # These two name a user's files.
    run.data().model_copy(update={"split": None, "warnings": []}).save(folder / "summary.json")
    # usps-srm is on no package index. As one file, since a server takes a request for each.
    with ZipFile(folder / "usps_srm.zip", "w", ZIP_DEFLATED, strict_timestamps=False) as zipped:
        for file in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyi")]):
            zipped.write(file, file.relative_to(PACKAGE.parent))
    return libraries


def _own_code(run: Run, method: str, fit: Path) -> tuple[own_code.Seen, Path]:
    """What a user's code depends on, and the folder from which it is found."""
    from usps_srm.runs.rows import load_row, part_of  # late, as they import scikit-learn

    root, origin = part_of(run, fit, 0).root, origin_of(run.folder, fit)
    if origin.function not in MIGRATED:
        return origin.seen, root
    # Nothing says what it imported, nor that this is unchanged. Loading it tells both.
    with own_code.watching(root) as seen:
        load_row(run, method, 0)
    return seen, root
