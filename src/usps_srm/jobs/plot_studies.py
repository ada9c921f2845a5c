from pathlib import Path

from usps_srm.reporting.drawing import draw
from usps_srm.reporting.results import Results
from usps_srm.reporting.study_figures import PLOTS


def run(
    table: Path, results: list[Path], summary: Path, studies: list[Path], figures: list[Path]
) -> None:
    """Each figure's file name says which it is."""
    loaded = Results.load(table, results, summary, studies)
    for path in figures:
        draw(path, PLOTS[path.stem], loaded)
