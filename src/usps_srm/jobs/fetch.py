"""Get the two USPS files."""

from pathlib import Path

from usps_srm.data.sources import fetch_usps
from usps_srm.storage import replacing


def run(sources: list[str], cache: Path, train: Path, test: Path) -> None:
    """Copy or download the USPS files from the first source that has them intact."""
    for path, payload in zip((train, test), fetch_usps(sources, cache), strict=True):
        with replacing(path) as scratch:
            scratch.write_bytes(payload)
