"""What a server may have of a run on a user's own digits. Whatever is not listed here stays."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from usps_srm.protocol.fits import Fits
from usps_srm.runs.folder import Run
from usps_srm.tracking.packing import fits_in_model
from usps_srm.tracking.store import Store
from usps_srm.workflow.config import BUNDLED_DATASETS

# Tables and plots that show no digit and name no file, without their suffixes.
FILES = frozenset({
    "error_table", "provenance", "learning_curves", "confusion", "capacity", "shattering",
    "measured_vc", "convergence", "structures", "local_tradeoff", "local_criteria", "rejection",
    "rejection_needed", "certificates", "certified_structures", "two_sample", "gains", "period",
    "record", "record_gains", "record_overlaps",
})  # fmt: skip
# Those that are stored as their weights alone. A user's own code might keep anything.
ESTIMATORS = frozenset({"LeNetClassifier", "ModernCnnClassifier", "Pool"})


class Uploads:
    def __init__(self, store: Store, run: Run) -> None:
        self.store, self.run = store, run
        self.withheld: list[str] = []

    def files(self, files: Iterable[str]) -> list[str]:
        return [file for file in files if self._allows(file, PurePosixPath(file).stem in FILES)]

    def allows_model(self, method: str) -> bool:
        learners = [
            Fits.load(fit).record.learner for fit in fits_in_model(self.run, method).values()
        ]
        is_listed = all(
            not learner.own and learner.estimator.rpartition(".")[2] in ESTIMATORS
            for learner in learners
        )
        return self._allows(f"the model of {method}", is_listed)

    def account(self) -> str:
        return (
            f"{self.store.shown} was not sent what may hold your images or name your files: "
            f"{', '.join(self.withheld)}. To send it, set upload_data=true, or run "
            "`usps-srm track --upload-data`."
        )

    def _allows(self, name: str, is_listed: bool) -> bool:
        is_open = self.store.upload_data or not self.store.is_server
        if is_listed or is_open or self.run.data().dataset in BUNDLED_DATASETS:
            return True
        self.withheld.append(name)
        return False
