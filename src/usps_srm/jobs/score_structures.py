from pathlib import Path

from usps_srm.data.digits import load_test_labels
from usps_srm.storage import write_text
from usps_srm.studies.structures import score


def run(unscored: list[Path], test_labels: Path, output: Path) -> None:
    """Add test errors to the structures, whose elements have been picked already."""
    write_text(output, score(unscored, load_test_labels(test_labels)).to_csv(index=False))
