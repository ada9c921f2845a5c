"""Save the effective config, and what the results were made with."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from usps_srm.storage import read_record, write_record, write_text

OTHER_LIBRARIES = ("snakemake", "pandas", "matplotlib", "mlflow")


def run(
    config: dict[str, Any],
    summary: Path,
    results: list[Path],
    output_config: Path,
    output_provenance: Path,
) -> None:
    records = [read_record(path) for path in results]
    fits = [fit for record in records for fit in (*record["candidates"], *record["seeds"])]
    write_text(output_config, yaml.safe_dump(config, sort_keys=False, allow_unicode=True))
    provenance = {
        "name": config["name"],
        "dataset": config["dataset"],
        "data_checksum": read_record(summary)["checksum"],
        "commits": sorted({fit["commit"] for fit in fits}),
        "devices": sorted({fit["device"] for fit in fits}),
        "machine": _all_of(fit["machine"] for fit in fits),
        "versions": {
            **{n: _all_of(fit["versions"][n] for fit in fits) for n in fits[0]["versions"]},
            **{library: version(library) for library in OTHER_LIBRARIES},
        },
    }
    write_record(output_provenance, provenance)


def _all_of(values: Iterable[str]) -> str:
    return " and ".join(sorted(set(values)))
