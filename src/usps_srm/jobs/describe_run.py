"""Save the effective config, and what the results were made with."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from usps_srm.runs.records import Provenance, Result
from usps_srm.storage import write_text

OTHER_LIBRARIES = ("snakemake", "pandas", "matplotlib", "mlflow")


def run(values: dict[str, Any], results: list[Path], config: Path, provenance: Path) -> None:
    records = [Result.load(path) for path in results]
    fits = [fit for record in records for fit in record.fits]
    write_text(config, yaml.safe_dump(values, sort_keys=False, allow_unicode=True))
    Provenance(
        name=values["name"],
        dataset=values["dataset"],
        data_checksum=records[0].data_checksum,
        commits=sorted({fit.commit for fit in fits}),
        devices=sorted({fit.device for fit in fits}),
        machine=_all_of(fit.machine for fit in fits),
        versions={
            **{name: _all_of(fit.versions[name] for fit in fits) for name in fits[0].versions},
            **{library: version(library) for library in OTHER_LIBRARIES},
        },
    ).save(provenance)


def _all_of(values: Iterable[str]) -> str:
    return " and ".join(sorted(set(values)))
