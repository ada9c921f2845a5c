"""Copies of all that rebuilds seed 0 of a row, as `runs.logged` reads them."""

import shutil
import sys
from collections.abc import Iterator
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from usps_srm.common.pipeline_files import PACKAGE
from usps_srm.protocol.fits import Fits
from usps_srm.runs.code import OURS, Sources, is_library, top_package
from usps_srm.runs.folder import Run
from usps_srm.runs.models import Part
from usps_srm.runs.rows import parts_of


def pack(run: Run, method: str, folder: Path) -> set[str]:
    """Returns the libraries that a user's code imports, by their names for pip."""
    files, imported = {run.summary_file}, set()
    for root, part in _places(folder, *parts_of(run, *run.model_files(run.result(method), 0), 0)):
        imported |= _save(part, root)
        if not part.has_weights:  # it is fitted again when it is loaded
            files.add(run.train_file)
            if part.fits.record.learner.own:  # and nobody knows if that gives the same model
                files.add(run.test_images_file)
    for file in files:
        shutil.copy(file, folder)
    _zip_package(folder / "usps_srm.zip")
    providers = packages_distributions() if imported else {}
    return {library for name in imported for library in providers.get(name, [])}


def _places(folder: Path, part: Part, base: Part | None) -> Iterator[tuple[Path, Part]]:
    yield folder / "fit", part
    if base:
        yield folder / "base", base
    for name, parts in part.members.items():
        yield from _places(folder / "members" / name, *parts)


def _zip_package(archive: Path) -> None:
    """usps-srm is on no package index. As one file, since a server takes a request for each."""
    with ZipFile(archive, "w", ZIP_DEFLATED, strict_timestamps=False) as zipped:
        for file in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyi")]):
            zipped.write(file, file.relative_to(PACKAGE.parent))


def _save(part: Part, root: Path) -> set[str]:
    """As `root.npz`, with a user's code in `root/`. Returns the other packages that it imports."""
    fits, learner, code = part.fits, part.fits.record.learner, _OwnFiles()
    if learner.own:
        code.add_own(learner.own, part.root)
        learner.own = Path(learner.own).name  # a file now lies at the top of `root`
    for place, file in code.files.items():
        (root / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, root / place)
    record = fits.record.model_copy(update={"trials": [fits.trials[0]]})
    Fits(record, {0: fits.scores[0]}, {0: fits.weights[0]}).save(root.with_suffix(".npz"))
    at_hand = {OURS, "sklearn", "torch", "numpy", *sys.stdlib_module_names}
    return set(map(top_package, code.seen)) - at_hand - set(map(top_package, code.texts))


class _OwnFiles(Sources):
    """A user's source files, by where Python would look for them."""

    def __init__(self) -> None:
        super().__init__()
        self.files: dict[Path, Path] = {}

    def _read(self, module: str, file: Path, package: str) -> None:
        is_named_file = module == file.name
        if is_named_file or not (top_package(module) == OURS or is_library(str(file))):
            self.files[Path(*package.split("."), file.name)] = file
            super()._read(module, file, package)
