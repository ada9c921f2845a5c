"""Save the effective config, and what the results were made with."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from usps_srm.common.storage import write_text
from usps_srm.protocol.provenance import surroundings
from usps_srm.protocol.records import DataSummary, Facts, Provenance, Result

OTHER_LIBRARIES = ("snakemake", "pandas", "matplotlib", "mlflow")


def run(
    values: dict[str, Any], results: list[Path], summary: Path, config: Path, provenance: Path
) -> None:
    fits = [fit for path in results for fit in Result.load(path).fits]
    # A run of studies alone has no fits to speak for it.
    fits = fits or [Facts(started=0, seconds=0, epochs=0, device="cpu", **surroundings())]
    write_text(config, yaml.safe_dump(values, sort_keys=False, allow_unicode=True))
    Provenance(
        name=values["name"],
        dataset=values["dataset"],
        data_checksum=DataSummary.load(summary).checksum,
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
