from pathlib import Path

from usps_srm.reporting.drawing import draw
from usps_srm.reporting.method_figures import confusion, error_table, learning_curves
from usps_srm.reporting.results import Results


def run(table: Path, results: list[Path], summary: Path, figures: list[Path]) -> None:
    """Each figure's file name says which it is."""
    plots = {"error_table": error_table, "learning_curves": learning_curves, "confusion": confusion}
    loaded = Results.load(table, results, summary)
    for path in figures:
        draw(path, plots[path.stem], loaded)
