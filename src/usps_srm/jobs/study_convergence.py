from pathlib import Path

from usps_srm.storage import write_text
from usps_srm.studies.convergence import convergence_table


def run(quick: int, output: Path) -> None:
    """Simulate empirical risk minimisation where the true risk is known."""
    write_text(output, convergence_table(trials=200 if quick else 2000).to_csv(index=False))
