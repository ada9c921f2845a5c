"""Write the error table and every prediction."""

from pathlib import Path

from usps_srm.evaluation.scored import Scored
from usps_srm.evaluation.table import error_table, predictions_table
from usps_srm.evaluation.table_text import to_markdown
from usps_srm.storage import read_record, write_text


def run(results: list[Path], summary: Path, table: Path, markdown: Path, predictions: Path) -> None:
    methods = [Scored.load(path) for path in results]
    errors = error_table(methods)
    write_text(table, errors.to_csv(index=False, float_format="%.4f", lineterminator="\n"))
    write_text(markdown, to_markdown(errors, read_record(summary)))
    write_text(predictions, predictions_table(methods).to_csv(index=False, lineterminator="\n"))
