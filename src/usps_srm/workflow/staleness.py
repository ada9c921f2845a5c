"""Tells Snakemake which steps are out of date, in the one language that it has: time stamps.

Its own notes do not survive a copy, and miss an edit in an imported file. So each of our jobs has
one more input, the `signal`, which is touched at every start. For a job whose records say that it
is current, the rules mark that input `ancient`.
"""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from usps_srm.common.storage import write_text
from usps_srm.workflow.step import Step


@dataclass
class Staleness:
    folder: Path  # the run's
    found: dict[Step, bool] = field(default_factory=dict)
    is_renewed: bool = False  # if not, the folder is a live run's, and must be left alone

    @property
    def signal(self) -> Path:
        return Path(".snakemake/usps-srm", f"{self.folder.name}.out-of-date")

    def renew_signal(self) -> None:
        write_text(self.signal, str(time.time_ns()))  # Snakemake compares the content too
        self.is_renewed = True

    def is_stale(self, step: Step) -> bool:
        if step not in self.found:
            self.found[step] = step.is_due or not step.job(self.folder).is_current()
            for file in step.files if self.found[step] and self.is_renewed else ():
                if file.exists() and file.stat().st_mtime >= self.signal.stat().st_mtime:
                    os.utime(file, (1, 1))  # it came from a machine whose clock is ahead
        return self.found[step]
