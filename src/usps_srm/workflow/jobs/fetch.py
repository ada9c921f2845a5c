"""Copy or download the two USPS files from the first source that has them intact."""

from pathlib import Path

from usps_srm.common.storage import replacing
from usps_srm.data.sources import USPS_FILES, fetch_usps


def everywhere(sources: list[str]) -> list[str]:
    """After `sources`, the project's other runs."""
    held = sorted(Path("results").glob(f"*/data/{USPS_FILES[0].name}"))
    return [*sources, *(str(file.parent) for file in held)]


def run(sources: list[str], files: list[Path]) -> None:
    for path, payload in zip(files, fetch_usps(everywhere(sources)), strict=True):
        with replacing(path) as scratch:
            scratch.write_bytes(payload)
