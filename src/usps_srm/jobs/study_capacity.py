from pathlib import Path

from usps_srm.storage import write_text
from usps_srm.studies.capacity import measured_vc_table, shattering_table


def run(quick: int, shattering: Path, measured_vc: Path) -> None:
    """Find the VC dimension of linear rules by shattering, and by measurement."""
    write_text(shattering, shattering_table().to_csv(index=False))
    write_text(measured_vc, measured_vc_table(repeats=20 if quick else 100).to_csv(index=False))
