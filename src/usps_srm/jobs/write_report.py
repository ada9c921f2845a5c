from pathlib import Path

from usps_srm.data.digits import load_test_images
from usps_srm.reporting.page import render_page
from usps_srm.reporting.results import Results
from usps_srm.storage import read_record, write_text


def run(
    table: Path,
    results: list[Path],
    summary: Path,
    studies: list[Path],
    figures: list[Path],
    test_images: Path,
    config: Path,
    provenance: Path,
    output: Path,
) -> None:
    """Write the one page that holds all of a run's results."""
    page = render_page(
        Results.load(table, results, summary, studies),
        figures,
        load_test_images(test_images),
        config.read_text(encoding="utf-8"),
        read_record(provenance),
    )
    write_text(output, page)
