"""Save the effective config, and what the results were made with."""

import os
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from usps_srm import __version__
from usps_srm.hardware import processor
from usps_srm.storage import read_record, write_record, write_text

PACKAGES = (
    "snakemake",
    "torch",
    "numpy",
    "scipy",
    "scikit-learn",
    "pandas",
    "matplotlib",
    "mlflow",
)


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
        "machine": f"{processor()}, {os.cpu_count()} cores, {platform.system()}",
        "versions": {
            "usps-srm": __version__,
            "python": platform.python_version(),
            **{package: version(package) for package in PACKAGES},
        },
    }
    write_record(output_provenance, provenance)
