"""Write the error table, every prediction, the effective config, and what they were made with."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from usps_srm.common.storage import write_table, write_text
from usps_srm.protocol.provenance import surroundings
from usps_srm.protocol.records import Facts, Provenance
from usps_srm.protocol.table import error_table, predictions_table
from usps_srm.protocol.table_text import to_latex, to_markdown
from usps_srm.runs.paths import Paths

OTHER_LIBRARIES = ("snakemake", "pandas", "matplotlib", "mlflow")


def run(folder: Path, values: dict[str, Any], continues: dict[str, str], latex: Path) -> None:
    """`values` are the config's."""
    run = Paths(folder)
    scored, data = [run.scored(method) for method in values["methods"]], run.data()
    epochs = {s.method: _epochs(run, s.result.base or s.method, continues) for s in scored}
    errors = error_table(scored, values["baseline"], data, epochs)
    errors = errors.round(4)  # as the file has them, so that every form rounds alike
    write_table(run.table_file, errors, decimals=4)
    write_text(run.markdown_file, to_markdown(errors, data))
    write_text(latex, to_latex(errors))
    write_table(run.predictions_file, predictions_table(scored))
    write_text(run.config_file, yaml.safe_dump(values, sort_keys=False, allow_unicode=True))
    fits = [fit for each in scored for fit in each.result.fits]
    _provenance(values, data.checksum, fits).save(run.provenance_file)


def _epochs(run: Paths, network: str, continues: dict[str, str]) -> int:
    earlier = _epochs(run, continues[network], continues) if network in continues else 0
    return earlier + run.selection(network).chosen.epochs


def _provenance(values: dict[str, Any], checksum: str, fits: list[Facts]) -> Provenance:
    # A run of studies alone has no fits to speak for it.
    fits = fits or [Facts(started=0, seconds=0, epochs=0, device="cpu", **surroundings())]
    return Provenance(
        name=values["name"],
        dataset=values["dataset"],
        data_checksum=checksum,
        commits=sorted({fit.commit for fit in fits}),
        devices=sorted({fit.device for fit in fits}),
        machine=_all_of(fit.machine for fit in fits),
        versions={
            **{name: _all_of(fit.versions[name] for fit in fits) for name in fits[0].versions},
            **{library: version(library) for library in OTHER_LIBRARIES},
        },
    )


def _all_of(values: Iterable[str]) -> str:
    return " and ".join(sorted(set(values)))
