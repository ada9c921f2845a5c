"""Write the error table and every prediction."""

from pathlib import Path

from usps_srm.common.storage import write_table, write_text
from usps_srm.protocol.table import error_table, predictions_table
from usps_srm.protocol.table_text import to_latex, to_markdown
from usps_srm.runs.folder import Run


def run(
    folder: Path,
    methods: list[str],
    baseline: str,
    table: Path,
    markdown: Path,
    latex: Path,
    predictions: Path,
) -> None:
    scored = [Run(folder).scored(method) for method in methods]
    networks = {s.method: Run(folder).selection(s.result.base or s.method) for s in scored}
    epochs = {method: network.chosen.epochs for method, network in networks.items()}
    errors = error_table(scored, baseline, Run(folder).data(), epochs)
    write_table(table, errors, decimals=4)
    write_text(markdown, to_markdown(errors, Run(folder).data()))
    write_text(latex, to_latex(errors))
    write_table(predictions, predictions_table(scored))
